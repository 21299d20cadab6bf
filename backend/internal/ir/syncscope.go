package ir

import "slices"

// The scopes that every module has; the others are numbered behind them, as they are first met.
var fixedScopes = []string{"singlethread", ""}

// SyncScopeID gives the number by which MIR's fences name a synchronisation scope.
func (m *Module) SyncScopeID(name string) int {
	if id := slices.Index(fixedScopes, name); id >= 0 {
		return id
	}
	if !slices.Contains(m.syncScopes, name) {
		m.syncScopes = append(m.syncScopes, name)
	}
	return len(fixedScopes) + slices.Index(m.syncScopes, name)
}

// SyncScopeName is the reverse of SyncScopeID.
func (m *Module) SyncScopeName(id int) (name string, ok bool) {
	if all := slices.Concat(fixedScopes, m.syncScopes); id >= 0 && id < len(all) {
		return all[id], true
	}
	return "", false
}
