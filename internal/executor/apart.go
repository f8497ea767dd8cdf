package executor

import "reflect"

// Apart returns an executor with the same settings and a turn of its own, for
// a call that may run beside others and is undone without them.
func (e *Executor) Apart() *Executor {
	apart := &Executor{}
	// Copying whatever is exported means that no setting, such as one that confines commands, can be forgotten here.
	from, to := reflect.ValueOf(e).Elem(), reflect.ValueOf(apart).Elem()
	for i := range from.NumField() {
		if to.Field(i).CanSet() {
			to.Field(i).Set(from.Field(i))
		}
	}
	return apart
}
