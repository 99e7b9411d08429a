package findings

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"aksdrift/audit/analysis/routine"
	"aksdrift/diffing"
	"aksdrift/internal/arm"
	"aksdrift/model"
)

const (
	autoscalerTags = "k8s.io_cluster-autoscaler_node-template_"
	kopsTags       = "k8s.io_cluster_node-template_"

	longestLabelName   = 63
	longestLabelPrefix = 253
)

var (
	labelName   = regexp.MustCompile(`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`)
	labelPrefix = regexp.MustCompile(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$`)
	// The autoscaler reads _ as a slash, and ~2 as an underscore.
	autoscalerEscapes = strings.NewReplacer("_", "/", "~2", "_")
)

// encodedTag is a scale set's tag that stands for a node label or taint.
type encodedTag struct {
	tag string
	// noun is "label" or "taint".
	noun       string
	key, value string
	// slashed tells that an underscore of the tag was read as a slash.
	slashed bool
}

func decodeTag(tag, value string) (encodedTag, bool) {
	if routine.KopsLabelTag.MatchString(tag) {
		key, value, _ := strings.Cut(value, "=")
		return encodedTag{tag, "label", key, value, false}, true
	}
	for _, noun := range []string{"label", "taint"} {
		if prefix := autoscalerTags + noun + "_"; arm.BeginsWith(tag, prefix) {
			key := tag[len(prefix):]
			return encodedTag{tag, noun, autoscalerEscapes.Replace(key), value, strings.Contains(key, "_")}, true
		}
		if prefix := kopsTags + noun + "_"; arm.BeginsWith(tag, prefix) {
			key := tag[len(prefix):]
			// kops has no escape, and a key holds one slash at most.
			return encodedTag{tag, noun, strings.Replace(key, "_", "/", 1), value, strings.Contains(key, "_")}, true
		}
	}
	return encodedTag{}, false
}

// valid applies Kubernetes' syntax for the key of a label or taint.
func (t encodedTag) valid() bool {
	prefix, name, prefixed := strings.Cut(t.key, "/")
	if !prefixed {
		name = t.key
	} else if len(prefix) > longestLabelPrefix || !labelPrefix.MatchString(prefix) {
		return false
	}
	return len(name) <= longestLabelName && labelName.MatchString(name)
}

func (t encodedTag) ambiguous() bool {
	prefix, _, _ := strings.Cut(t.key, "/")
	return t.slashed && t.valid() && !strings.Contains(prefix, ".")
}

func tagLabelInvalid(f *facts) []model.Hit {
	return f.tagHits(func(t encodedTag) (effect, next string) {
		if t.valid() {
			return "", ""
		}
		return "Kubernetes takes no such key, so no node carries it.", ""
	})
}

func tagLabelAmbiguous(f *facts) []model.Hit {
	return f.tagHits(func(t encodedTag) (effect, next string) {
		if !t.ambiguous() {
			return "", ""
		}
		meant := strings.Replace(t.key, "/", "_", 1)
		if arm.BeginsWith(t.tag, kopsTags) {
			return fmt.Sprintf("It may as well mean %s.", meant), "kops cannot write an underscore in this key; choose one without."
		}
		return fmt.Sprintf("If %s was meant, a node pool at zero is not grown for the pods that need it.", meant),
			fmt.Sprintf("For an underscore, end the tag in %s, where it is declared.", strings.ReplaceAll(meant, "_", "~2"))
	})
}

// tagJudge returns the effect of a tag that is at fault, and "" for any other.
type tagJudge func(encodedTag) (effect, next string)

// describe words a hit on a tag, and reports false if the tag is not at fault.
func (judge tagJudge) describe(h *model.Hit, tag string, value diffing.Value, origin model.Message) bool {
	t, encoded := decodeTag(tag, value.Text())
	if !encoded || value.IsZero() || value.Hidden() {
		return false
	}
	effect, next := judge(t)
	h.Next = next
	h.Message = model.Say("Tag %s on %s decodes to a node %s with the key %s and the value %s (%s). %s",
		tag, described(h.Resource), t.noun, valueOf(strconv.Quote(t.key)), valueOf(strconv.Quote(clipped(t.value))),
		origin, effect)
	return effect != ""
}

// tagHits returns a hit for each faulty tag that a scale set has, or had.
func (f *facts) tagHits(judge tagJudge) []model.Hit {
	var hits []model.Hit
	for _, fix := range f.notable(arm.TypeScaleSet, "tags[*]") {
		tag := fix.Names[0]
		h, since := hitOn(fix.Path, fix.Edit), model.Say("until %s", origin(fix.Edit))
		if cause, ok := f.Previous(fix.Edit); ok {
			h, since = hitOn(fix.Path, cause), origin(cause)
		}
		if !judge.describe(new(model.Hit), tag, fix.After, nil) && judge.describe(&h, tag, fix.Before, since) {
			h.ResolvedAt = fix.When()
			hits = append(hits, h)
		}
	}
	for _, scaleSet := range f.Existing(arm.TypeScaleSet) {
		for tag, value := range scaleSet.State.Get("tags").Items() {
			if !judge.describe(new(model.Hit), tag, value, nil) {
				continue
			}
			path := diffing.Path("tags").Member(tag)
			h, since := f.hitOnState(scaleSet.ID, path, model.End, path)
			judge.describe(&h, tag, value, since)
			hits = append(hits, h)
		}
	}
	return hits
}
