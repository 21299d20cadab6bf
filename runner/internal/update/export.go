package update

// Apply makes an edit that comes from elsewhere, as safely as those of an update.
func (e Edit) Apply() error { return e.apply() }
