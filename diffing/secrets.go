package diffing

import (
	"regexp"
	"strings"
)

// secretEndings catch secrets under names that no rule lists, such as those of a newer API version.
var secretEndings = []string{"password", "secret", "token", "privatekey", "accesskey", "accountkey", "connectionstring", "protectedsettings"}

// secretMember reports whether the member of f with this name must not be kept.
func (f *field) secretMember(name string) bool {
	if f.userData != 0 && f.others != nil || f.userData == caselessKeys {
		return false // Tags and labels are users' data, whatever they are called.
	}
	if f.member(name).secret {
		return true
	}
	for _, ending := range secretEndings {
		if len(name) >= len(ending) && strings.EqualFold(name[len(name)-len(ending):], ending) {
			return true
		}
	}
	return false
}

var (
	urlPassword = regexp.MustCompile(`(://[^/\s:@]*:)[^/\s]+@`)
	assignment  = regexp.MustCompile(`(?i)\b(sig|password|pwd|client_?secret|accountkey|sharedaccesskey|access_token)=[^&;\s"'\\]+`)
)

// CleanText masks the credentials that URLs and connection strings in free text may hold.
func CleanText(text string) string {
	if strings.Contains(text, "://") {
		text = urlPassword.ReplaceAllString(text, "${1}"+mask+"@")
	}
	if strings.IndexByte(text, '=') >= 0 {
		text = assignment.ReplaceAllString(text, "${1}="+mask)
	}
	return text
}

// scrubber masks the secrets in a tree that the caller owns.
type scrubber struct {
	blankEtags bool
	blanked    int
}

func (s *scrubber) scrub(f *field, n *node) {
	if n.kind == kindString {
		n.text = CleanText(n.text)
	}
	for i := range n.kids {
		kid := &n.kids[i]
		switch {
		case n.kind == kindObject && kid.kind != kindBool && f.secretMember(kid.name) && !plainField.empty(kid):
			*kid = node{name: kid.name, kind: kindHidden, text: Masked}
		case s.blankEtags && f.userData == 0 && kid.kind == kindString && strings.EqualFold(kid.name, "etag") && azureEtag(kid.text):
			kid.text = ""
			s.blanked++
		default:
			s.scrub(f.under(n, kid.name), kid)
		}
	}
}

// azureEtag reports whether text is a GUID, bare or as W/"GUID".
func azureEtag(text string) bool {
	if inner, ok := strings.CutPrefix(text, `W/"`); ok && strings.HasSuffix(inner, `"`) {
		text = inner[:len(inner)-1]
	}
	return len(text) == guidLength && isGUID([]byte(text))
}

const (
	guidShape  = "00000000-0000-0000-0000-000000000000"
	guidLength = len(guidShape)
)

// shapeOf maps each hexadecimal digit to 0, and the hyphen to itself.
var shapeOf = func() (shapes [256]byte) {
	for _, digit := range []byte("0123456789abcdefABCDEF") {
		shapes[digit] = '0'
	}
	shapes['-'] = '-'
	return shapes
}()

// isGUID reports whether text, which is long enough, begins with a GUID.
func isGUID(text []byte) bool {
	for i, c := range text[:guidLength] {
		if shapeOf[c] != guidShape[i] {
			return false
		}
	}
	return true
}
