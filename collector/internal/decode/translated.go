package decode

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"aksdrift/diffing"
	"aksdrift/internal/arm"
)

// The portal's download names operations in its user's language, as in "Lastenausgleich erstellen oder
// aktualisieren". These are the stems by which a plain write and a delete are known, wherever they stand in the name.
var (
	translatedWrites = []string{
		"erstell", "schreib", "crear", "crea o ", "criar", "cria ou ", "créer", "crée ou ", "maken of", "skapa", "utwórz", "tworzy",
		"vytvoř", "vytvář", "oluştur", "létrehoz", "созда", "作成", "创建", "建立", "만들",
	}
	translatedDeletes = []string{
		"lösch", "elimina", "exclui", "supprime", "verwijder", "ta bort", "tar bort", "usuń", "usuwa", "odstran", " sil", "törl",
		"удал", "削除", "删除", "刪除", "삭제",
	}
)

// translatedVerb returns "write" or "delete" for a translated name of an operation, or else "".
func translatedVerb(display string) string {
	display = strings.ToLower(norm.NFC.String(display))
	contains := func(stem string) bool { return strings.Contains(display, stem) }
	switch {
	case slices.ContainsFunc(translatedWrites, contains):
		return "write"
	case slices.ContainsFunc(translatedDeletes, contains):
		return "delete"
	}
	return ""
}

// untranslatable objects to a row on a compared resource whose operation has only a name that cannot be read with
// certainty. To skip it, or to show it as an action, would hide a write.
func (r *row) untranslatable(resource, operation string) error {
	if r.namesOperation() || !diffing.Audited(resource) {
		return nil
	}
	display := r.displayName()
	if displayNames[folded(display)] != "" || englishVerb(display) != "" {
		return nil
	}
	verb := translatedVerb(display)
	unknownLanguage := r.status() == "" && r.has(statusName) && !beginsWithAny(r.text(statusName), noticeStatuses)
	switch {
	case verb == "delete" && arm.TypeOf(resource).HasAction(arm.RemovesNodes):
		return fmt.Errorf("the operation %q may have deleted the %s or only some of its nodes: download the log in English",
			display, arm.Noun(resource))
	case unknownLanguage && (verb == "" || operation == ""):
		return fmt.Errorf("the operation %q is in a language that is not known: download the log in English", display)
	}
	return nil
}

// noticeStatuses begin the words for Active, Resolved and Updated, which advice, alerts and health events have.
var noticeStatuses = []string{
	"acti", "aktiv", "ativ", "attiv", "актив", "アクティブ", "活动", "활성",
	"resol", "résol", "resuel", "risol", "gelöst", "behoben", "opgelost", "разреш", "解決", "已解决", "해결",
	"updated", "aktualisiert", "actualiz", "atualiz", "mis à jour", "aggiornat", "bijgewerkt", "обновл", "更新", "已更新", "업데이트",
}
