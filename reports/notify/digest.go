package notify

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Digest is a title and paragraphs of plain text, most important first.
type Digest struct {
	Title      string
	Paragraphs []string
}

// These keep a message well within Slack's 50 blocks of 3,000 characters and Teams's 24 KB.
const (
	mostParagraphs = 40
	mostRunes      = 1200
	mostBytes      = 14_000
)

// fitted returns the title and as many paragraphs as fit, and says how many did not.
func (d Digest) fitted() []string {
	var texts []string
	size := 0
	for i, text := range append([]string{d.Title}, d.Paragraphs...) {
		if runes := []rune(text); len(runes) > mostRunes {
			text = string(runes[:mostRunes]) + "…"
		}
		encoded, _ := json.Marshal(text) // A string always encodes.
		if size += len(encoded); i > mostParagraphs || i > 0 && size > mostBytes {
			return append(texts, fmt.Sprintf("…and %d more; `aksdrift report` has them all.", len(d.Paragraphs)+1-i))
		}
		texts = append(texts, text)
	}
	return texts
}

type object = map[string]any

var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// slack uses plain_text, in which nothing is a link, a mention or markup.
func (d Digest) slack() object {
	texts := d.fitted()
	var blocks []object
	for _, text := range texts {
		blocks = append(blocks,
			object{"type": "section", "text": object{"type": "plain_text", "text": slackEscaper.Replace(text), "emoji": false}})
	}
	return object{"text": slackEscaper.Replace(texts[0]), "mrkdwn": false, "blocks": blocks}
}

// teams uses RichTextBlock, which unlike TextBlock renders no Markdown.
func (d Digest) teams() object {
	var body []object
	for i, text := range d.fitted() {
		run := object{"type": "TextRun", "text": text}
		if i == 0 {
			run["weight"] = "Bolder"
		}
		body = append(body, object{"type": "RichTextBlock", "inlines": []object{run}})
	}
	card := object{"type": "AdaptiveCard", "version": "1.2", "body": body}
	return object{"type": "message",
		"attachments": []object{{"contentType": "application/vnd.microsoft.card.adaptive", "contentUrl": nil, "content": card}}}
}
