package decode

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"aksdrift/model"
)

// statusWords are the names of each stage in the REST API, the workspace and the portal's languages.
var statusWords = map[model.Status]string{
	model.Started: "start,started,beginrequest,iniciado,iniciada,gestartet,démarré,avviato,avviata,gestart," +
		"開始,開始済み,已启动,已开始,시작됨,запущено",
	model.Accepted: "accept,accepted,in progress,aceito,aceite,aceptado,aceptada,akzeptiert,accepté,accettato,accettata," +
		"geaccepteerd,受理,承認済み,已接受,수락됨,принято",
	model.Succeeded: "success,succeeded,bem-sucedido,êxito,com êxito,correcto,correcta,realizado correctamente,erfolgreich," +
		"réussi,opération réussie,riuscito,completato,operazione completata,geslaagd,成功,已成功,성공,успешно",
	model.Refused: "failure,failed,canceled,cancelled,falha,com falha,falhou,error,erróneo,fehler,fehlgeschlagen,échec," +
		"non riuscito,operazione non riuscita,mislukt,失敗,失败,실패,сбой",
}

var statuses = func() map[string]model.Status {
	byWord := map[string]model.Status{}
	for status, words := range statusWords {
		for word := range strings.SplitSeq(words, ",") {
			byWord[word] = status
		}
	}
	return byWord
}()

// codes are the HTTP statuses by folded name.
var codes = func() map[string]int {
	byName := map[string]int{}
	for code := http.StatusOK; code <= http.StatusNetworkAuthenticationRequired; code++ {
		if name := http.StatusText(code); name != "" {
			byName[folded(name)] = code
		}
	}
	return byName
}()

var codeDigits = regexp.MustCompile(`\b[2-5]\d\d\b`)

func (r *row) status() model.Status {
	for _, f := range []field{statusValue, statusName, eventName} {
		if status := statuses[strings.ToLower(r.text(f))]; status != "" {
			return status
		}
	}
	return ""
}

// code reads "Created", "Succeeded.Created", "Created (HTTP Status Code: 201)" or "201".
func (r *row) code() int {
	for _, f := range []field{substatusValue, substatusName, statusCode} {
		text := r.text(f)
		text = text[strings.IndexByte(text, '.')+1:]
		if text == "" {
			continue
		}
		r.name = fold(r.name[:0], []byte(text))
		if code := codes[string(r.name)]; code != 0 {
			return code
		}
		if code, err := strconv.Atoi(codeDigits.FindString(text)); err == nil {
			return code
		}
	}
	return 0
}
