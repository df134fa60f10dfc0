package main

import "fmt"

// Any error voids a run, and no measurement can recover from one. So errors end a section as t.Fatal
// ends a test: the stack unwinds, which stops its servers and removes its files, as far as try.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func fatalf(format string, args ...any) { check(fmt.Errorf(format, args...)) }

func must[T any](value T, err error) T {
	check(err)
	return value
}

// try runs work, and returns under its name the error that ended it, if one did.
func try(name string, work func()) (err error) {
	defer func() {
		switch recovered := recover().(type) {
		case nil:
		case failure:
			err = fmt.Errorf("%s: %w", name, recovered.error)
		default:
			panic(recovered)
		}
	}()
	work()
	return nil
}
