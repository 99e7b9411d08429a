package timeline

import (
	"strings"

	"aksdrift/model"
)

// KeyOfUID returns the ServiceKey of the Service with this UID, or "".
func KeyOfUID(uid string) string {
	digits := strings.ReplaceAll(uid, "-", "")
	return ServiceKey("a" + digits[:min(len(digits), 31)])
}

// indexLoggedServices returns the first write on each Service in the Kubernetes audit log, by the Service's key.
func indexLoggedServices(signals []model.Signal) map[string]*model.Signal {
	first := map[string]*model.Signal{}
	for i := len(signals) - 1; i >= 0; i-- {
		if service := signals[i].Service; service != nil {
			first[KeyOfUID(service.UID)] = &signals[i]
		}
	}
	delete(first, "")
	return first
}

// namedFromLog names a Service that no tag names, as an internal one, which has no public IP. It looks only a day
// ahead, as far as a new signal makes entries be analysed again.
func (h *Timeline) namedFromLog(service Service, key string, t model.Time) Service {
	namesOne := service.Name != "" && !strings.Contains(service.Name, ",") // The tag of a shared IP lists all its Services.
	if write := h.loggedServices[key]; !namesOne && write != nil && write.Time <= t.Add(Day) {
		service.Name = write.Name
		service.Key = key
	}
	return service
}
