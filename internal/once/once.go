// Package once computes a value when it is first needed.
package once

import "sync"

// Value differs from sync.OnceValues in that it keeps no failure, such as a cancelled context. The zero value is ready.
type Value[T any] struct {
	mutex sync.Mutex
	value *T
}

// Get returns the value, and calls compute if there is none yet.
func (v *Value[T]) Get(compute func() (T, error)) (T, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if v.value == nil {
		value, err := compute()
		if err != nil {
			return value, err
		}
		v.value = &value
	}
	return *v.value, nil
}
