package desired

import (
	"strings"
)

// expression is a parsed template expression: a literal, or a call of a function. Taking a member or an item is the
// call of access.
type expression struct {
	function  string
	arguments []expression
	literal   any
}

const access = "[]"

// expressionParser reads the text between an expression's brackets.
type expressionParser struct {
	rest   string
	failed bool
}

func parseExpression(text string) (expression, bool) {
	p := expressionParser{rest: text}
	e := p.expression(0)
	return e, !p.failed && strings.TrimSpace(p.rest) == ""
}

func (p *expressionParser) expression(depth int) expression {
	e := p.primary(depth)
	for ; !p.failed; depth++ {
		switch {
		case depth > maxDepth:
			p.failed = true
		case p.accept("."):
			e = expression{function: access, arguments: []expression{e, {literal: p.word()}}}
		case p.accept("["):
			e = expression{function: access, arguments: []expression{e, p.expression(depth + 1)}}
			p.expect("]")
		default:
			return e
		}
	}
	return e
}

func (p *expressionParser) primary(depth int) expression {
	if depth > maxDepth {
		p.failed = true
		return expression{}
	}
	if p.accept("'") {
		return expression{literal: p.quoted()}
	}
	sign := ""
	if p.accept("-") {
		sign = "-"
	}
	word := p.word()
	if strings.Trim(word, "0123456789") == "" {
		word = strings.TrimLeft(word, "0")
		if word == "" {
			return expression{literal: number("0")}
		}
		return expression{literal: number(sign + word)}
	}
	call := expression{function: sign + strings.ToLower(word)}
	p.expect("(")
	for !p.failed && !p.accept(")") {
		if len(call.arguments) > 0 {
			p.expect(",")
		}
		call.arguments = append(call.arguments, p.expression(depth+1))
	}
	return call
}

// quoted reads the rest of a string, in which two quotes stand for one.
func (p *expressionParser) quoted() string {
	var text strings.Builder
	for {
		part, rest, closed := strings.Cut(p.rest, "'")
		text.WriteString(part)
		if !closed {
			p.failed = true
		}
		p.rest = strings.TrimPrefix(rest, "'")
		if !strings.HasPrefix(rest, "'") {
			return text.String()
		}
		text.WriteByte('\'')
	}
}

func (p *expressionParser) word() string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$"
	start := strings.TrimLeft(p.rest, blanks)
	p.rest = strings.TrimLeft(start, letters)
	p.failed = p.failed || len(p.rest) == len(start)
	return start[:len(start)-len(p.rest)]
}

const blanks = " \t\r\n"

func (p *expressionParser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, blanks), token)
	return found
}

func (p *expressionParser) expect(token string) {
	if !p.accept(token) {
		p.failed = true
	}
}
