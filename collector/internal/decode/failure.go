package decode

import (
	"bytes"
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"aksdrift/diffing"
	"aksdrift/model"
)

const (
	maxMessage = 1000
	// maxErrorBytes and maxErrorDepth bound the work spent on one error.
	maxErrorBytes = 1 << 20
	maxErrorDepth = 8
)

// failure returns the error of a failed row.
func (r *row) failure() string {
	if text := ErrorText(r.plain(r.values[statusMessage])); text != "" {
		return text
	}
	// AKS puts the error of a failed upgrade where other providers repeat the operation.
	if text := r.text(operationMessage); text != "" && !isOperation(text) {
		return ErrorText([]byte(text))
	}
	return brief(r.text(description))
}

// ErrorText returns the innermost error in one of Azure's error documents as "Code: text", without credentials.
// The outer ones mostly say only that something failed.
func ErrorText(document []byte) string {
	code, text := innermost(document[:min(len(document), maxErrorBytes)], maxErrorDepth)
	if code != "" && text != "" {
		return brief(code + ": " + text)
	}
	return brief(code + text)
}

func innermost(document []byte, depth int) (code, text string) {
	var fault struct {
		Code, Message, Error, InnerError, Details jsontext.Value
	}
	document = bytes.TrimSpace(document)
	if !bytes.HasPrefix(document, []byte("{")) {
		return "", plainText(document)
	}
	if depth == 0 || json.Unmarshal(document, &fault, anySpelling) != nil {
		return "", ""
	}
	var details []jsontext.Value
	if json.Unmarshal(fault.Details, &details, anySpelling) != nil || len(details) == 0 {
		details = []jsontext.Value{nil}
	}
	code, text = plainText(fault.Code), plainText(fault.Message)
	// A deployment quotes its resource's error document as its message.
	for _, inner := range [][]byte{fault.Error, details[0], fault.InnerError, []byte(text)} {
		if innerCode, innerText := innermost(inner, depth-1); innerText != "" {
			return cmp.Or(innerCode, code), innerText
		}
	}
	return code, text
}

func plainText(v []byte) string {
	if text := scalar(v); text != nil {
		return *text
	}
	return ""
}

// brief returns free text on one line, bounded and without credentials.
func brief(text string) string {
	if text == "" {
		return ""
	}
	text = diffing.CleanText(model.ValidText(clip(text, 16*maxMessage)))
	return strings.Clone(clip(strings.Join(strings.Fields(text), " "), maxMessage))
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}
