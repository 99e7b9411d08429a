package reports

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
)

// Site is the request that a page of the web interface answers. All its filters live in its URL.
type Site struct {
	Path  string
	Query url.Values
	// Filters are the names of the query's parameters that the page's form offers.
	Filters []string
}

// keeping returns a query of the values given and of these of the page's own, with its question mark.
func (s *Site) keeping(values url.Values, names ...string) string {
	kept := url.Values{}
	for _, name := range names {
		if s.Query.Get(name) != "" {
			kept[name] = s.Query[name]
		}
	}
	if maps.Copy(kept, values); len(kept) == 0 {
		return ""
	}
	return "?" + kept.Encode()
}

func (s *Site) tabs() []span {
	var tabs []span
	for _, tab := range [][2]string{{"/", "Fleet"}, {"/timeline", "Timeline"}, {"/findings", "Findings"}, {"/search", "Search"}, {"/report", "Report"}} {
		link := span{Text: tab[1], Link: tab[0] + s.keeping(nil, "since", "until", "timezone", "cluster", "tag")}
		if tab[0] == "/" {
			link.Link = "/" + s.keeping(nil, "since", "until", "timezone", "tag")
		}
		if tab[0] == s.Path {
			link.Tone = strong
		}
		tabs = append(tabs, link)
	}
	return tabs
}

type form struct {
	Action string
	Fields []formField
}

type formField struct {
	Name, Label, Hint, Value string
	Choices                  []string
	Checkbox                 bool
}

var formFields = map[string]formField{
	"cluster":  {Label: "Cluster", Hint: "all"},
	"resource": {Label: "Resource", Hint: "all"},
	"tag":      {Label: "Cluster tag", Hint: "team=payments"},
	"since":    {Label: "Since", Hint: "7d"},
	"until":    {Label: "Until", Hint: "now"},
	"path":     {Label: "Path", Hint: "nodeLabels"},
	"actor":    {Label: "Actor", Hint: "name or ID"},
	"timezone": {Label: "Time zone", Hint: "UTC"},
	"verdict":  {Label: "Verdict", Choices: []string{"", "changed", "created", "deleted", "failed", "unknown", "no-op", "baseline"}},
	"all":      {Label: "Unfold", Checkbox: true},
}

func (s *Site) form() *form {
	if len(s.Filters) == 0 {
		return nil
	}
	f := &form{Action: s.Path}
	for _, name := range s.Filters {
		field := formFields[name]
		field.Name, field.Value = name, s.Query.Get(name)
		f.Fields = append(f.Fields, field)
	}
	return f
}

const pageSize = 100

func pages(items int) int { return max(1, (items+pageSize-1)/pageSize) }

func (s *Site) number(items int) int {
	number, _ := strconv.Atoi(s.Query.Get("page")) // Anything else is the first page.
	return min(max(number, 1), pages(items))
}

// page returns the part of a list to show. Outside the web interface that is all of it.
func (s *Site) page(items int) (from, to int) {
	if s == nil {
		return 0, items
	}
	from = (s.number(items) - 1) * pageSize
	return from, min(from+pageSize, items)
}

func (s *Site) pager(d *document, items int) {
	if s == nil || pages(items) == 1 {
		return
	}
	here := s.number(items)
	links := line{plain(fmt.Sprintf("Page %d of %d", here, pages(items)))}
	for i, number := range []int{1, here - 1, here + 1, pages(items)} {
		if number >= 1 && number <= pages(items) && number != here {
			query := s.keeping(url.Values{"page": {strconv.Itoa(number)}}, slices.Collect(maps.Keys(s.Query))...)
			links = append(links, plain(" · "), span{Text: []string{"First", "Previous", "Next", "Last"}[i], Link: s.Path + query})
		}
	}
	d.text(links...)
}
