package reports

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/internal/lists"
	"aksdrift/model"
)

var (
	severities    = []string{string(model.Critical), string(model.Warning), string(model.Info)}
	severityTones = map[model.Severity]tone{model.Critical: critical, model.Warning: warning, model.Info: quiet}
)

// How a finding stands against the period before.
const (
	standingNew          = "new"
	standingOpen         = "still open"
	standingResolved     = "resolved"
	standingAcknowledged = "acknowledged"
)

func standing(f model.Finding, since model.Time) string {
	switch {
	case f.Acknowledgement != nil:
		return standingAcknowledged
	case f.Status == model.Resolved:
		return standingResolved
	case f.FirstSeen < since:
		return standingOpen
	}
	return standingNew
}

// longestBriefCommand leaves the whole document of a deleted node pool to `explain`.
const longestBriefCommand = 800

// findingItem shows a finding. A brief view says what to do only where it is urgent; `explain` has the rest.
func (w words) findingItem(f model.Finding, state string) item {
	resource := f.Resource
	if pool, _, ok := f.Path.Match(diffing.Pools + "[*]"); ok {
		resource = arm.Root(f.Resource) + "/agentPools/" + pool[0]
	}
	badge := severityTones[f.Severity]
	if !f.NeedsAttention() {
		badge = quiet
	}
	if f.Count > 1 {
		state += fmt.Sprintf(", %s times", number(f.Count))
	}
	it := item{
		Head: line{
			toned(badge, string(f.Severity)), plain(" "), toned(strong, f.Rule), plain(" on "),
			w.resourceLink(plain(w.place(resource, f.Cluster)), resource, f.LastSeen),
			plain(" "), w.findingLink(toned(dim, shortID(f.ID)), f.ID), toned(dim, " ("+state+")"),
		},
		Body: []line{{plain(f.Message.In(w.zone))}}, finding: f.ID,
	}
	if f.Acknowledgement != nil {
		it.Body = append(it.Body, w.acknowledgementLine(*f.Acknowledgement))
	}
	if !f.NeedsAttention() {
		return it
	}
	if f.Next != "" && (!w.brief || f.Severity != model.Info) {
		it.Body = append(it.Body, line{toned(strong, "Next:"), plain(" " + f.Next)})
	}
	switch {
	case f.Command == "" || w.brief && !w.posting && f.Severity == model.Info:
	case w.brief && len(f.Command) > longestBriefCommand:
		it.Body = append(it.Body, line{toned(dim, "`aksdrift explain "+shortID(f.ID)+"` has the command that puts it back.")})
	default:
		it.Commands = append(it.Commands, f.Command)
	}
	return it
}

// findingItems shows findings in order. In a brief view the same one on several clusters, or again and again, is one item.
func (w words) findingItems(findings []model.Finding, since model.Time) []item {
	key := func(f model.Finding) string { return f.ID }
	if w.brief {
		key = sameFindingKey
	}
	var items []item
	incidentOf := func(alike []model.Finding) [2]string {
		if f := alike[0]; f.NeedsAttention() && w.inIncidents {
			return [2]string{f.Cluster, cmp.Or(f.Incident, f.ID)}
		}
		return [2]string{"", alike[0].ID}
	}
	for _, incident := range lists.GroupBy(lists.GroupBy(findings, key), incidentOf) {
		worst := incident[0][0]
		slices.SortStableFunc(incident, func(a, b []model.Finding) int { return cmp.Compare(a[0].FirstSeen, b[0].FirstSeen) })
		steps := lists.Map(incident, func(alike []model.Finding) item { return w.alikeItem(alike, standing(alike[0], since)) })
		if len(steps) > 1 {
			steps = []item{{Head: w.incidentHead(worst, slices.Concat(incident...)), Children: steps}}
		}
		items = append(items, steps...)
	}
	return items
}

// incidentHead stands above findings that are told as one story, in time order.
func (w words) incidentHead(worst model.Finding, all []model.Finding) line {
	own := lists.Filter(all, func(f model.Finding) bool { return f.Incident == worst.Incident })
	last := slices.Max(lists.Map(own, func(f model.Finding) model.Time { return f.LastSeen }))
	where := ""
	if worst.Cluster != "" {
		where = " on " + cmp.Or(w.clusters[worst.Cluster], arm.Name(worst.Cluster))
	}
	return line{
		toned(severityTones[worst.Severity], string(worst.Severity)), plain(" "), toned(strong, "incident"),
		plain(where + ", " + w.between(own[0].FirstSeen, last) + ": " + count(len(own), "finding")),
	}
}

// alikeItem shows findings with one sameFindingKey as the first of them.
func (w words) alikeItem(alike []model.Finding, state string) item {
	f := alike[0]
	elsewhere := lists.Filter(alike, func(other model.Finding) bool { return other.Cluster != f.Cluster })
	for _, other := range alike[1:] {
		if other.Cluster == f.Cluster {
			f.Count += other.Count
		}
	}
	it := w.findingItem(f, state)
	if len(elsewhere) > 0 {
		it.Body = append(it.Body, w.alsoOn(lists.Map(elsewhere, func(f model.Finding) string { return f.Cluster })))
	}
	return it
}

// sameFindingKey is equal for findings that say the same of the same path, but for their times and their clusters.
func sameFindingKey(f model.Finding) string {
	message := strings.ToLower(strings.Join(lists.Map(f.Message, func(p model.Part) string { return essence(p, f) }), ""))
	parts := []string{f.Rule, string(f.Severity), string(f.Status), arm.Type(f.Resource), strings.ToLower(string(f.Path)), message}
	if arm.Type(arm.Root(f.Resource)) != arm.TypeCluster {
		// A node group's resources differ from cluster to cluster only in a number: aks-spot-31415926-vmss.
		parts = append(parts, nodeGroupNumber.ReplaceAllString(strings.ToLower(arm.Short(f.Resource)), ""))
	}
	if f.Acknowledgement != nil {
		parts = append(parts, f.Acknowledgement.Reason)
	}
	return strings.Join(parts, "\x00")
}

// essence returns what is left of a part of a finding's message without when, how often and on which cluster.
func essence(p model.Part, f model.Finding) string {
	root := arm.Root(p.Resource)
	switch {
	case p.Kind == model.PartTime || p.Kind == model.PartAmount:
		return ""
	case p.Actor.Kind == model.ActorCluster:
		return "its identity"
	case root != "" && (strings.EqualFold(root, f.Cluster) || strings.EqualFold(root, arm.Root(f.Resource))):
		return arm.Type(root) + p.Resource[len(root):]
	}
	return model.Message{p}.String()
}

var nodeGroupNumber = regexp.MustCompile(`-\d{8}-`)

// groupOf returns an open finding's severity, and else how it was settled.
func groupOf(f model.Finding) string {
	if f.NeedsAttention() {
		return string(f.Severity)
	}
	return standing(f, 0)
}

// Only keeps the findings that are "open", open with some severity, "resolved" or "acknowledged".
func (f Findings) Only(group string) Findings {
	f.Findings = lists.Filter(f.Findings, func(finding model.Finding) bool {
		return groupOf(finding) == group || group == "open" && finding.NeedsAttention()
	})
	f.Filters, f.Group = append(f.Filters, group), group
	return f
}

func (f Findings) layOut(w words) *document {
	w = f.words(w)
	d := w.begin("Findings on", f.Scope)
	if d.Lead = f.attention(w); f.Group != "" {
		d.Lead = line{toned(strong, count(len(f.Findings), "finding"))}
	}
	if f.isEmpty() {
		w.emptyPeriod(d, f.Scope)
	}
	w.olderWarnings(d, f.Report)
	from, to := w.site.page(len(f.Findings))
	w.site.pager(d, len(f.Findings))
	d.items(w.findingItems(f.Findings[from:to], f.Since)...)
	w.site.pager(d, len(f.Findings))
	d.footnote(w.limits(f.Scope))
	return d
}
