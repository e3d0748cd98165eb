// Package anycommand makes up a command of any registered type, so that a new one meets all the others in the
// simulator and the property tests before anyone has taught them how to draw it well.
package anycommand

import (
	"reflect"
	"time"

	"outcry/domain"
)

// Fill returns a command of the same type as kind, with a plausible value in each field of a usual type.
// Choose returns a number under its argument.
func Fill(kind domain.Command, a *domain.State, cause domain.Cause, choose func(int) int) domain.Command {
	command := reflect.New(reflect.TypeOf(kind)).Elem()
	for _, field := range command.Fields() {
		switch value := field.Addr().Interface().(type) {
		case *domain.Cause:
			*value = cause
		case *string:
			*value = a.Lead.BidderID
		case *bool:
			*value = choose(2) == 0
		case *int64:
			*value = int64(1 + choose(int(a.Sequence)))
		case *domain.Money:
			*value = a.MinNextBid() + domain.Money(100*(choose(3)-1))
		case *domain.Millis:
			*value = domain.Millis(100 + choose(1000))
		case *domain.Instant:
			*value = a.Deadline().Add(time.Duration(choose(3)-1) * time.Second)
		}
	}
	return command.Interface().(domain.Command)
}
