package view

import (
	"reflect"
	"strings"

	"outcry/domain"
)

// A sieve copies the fields of an event that an audience may see into a struct that has no others.
type sieve struct {
	shown  reflect.Type
	fields []sievedField
}

type sievedField struct {
	index []int  // in the struct that it comes from
	inner *sieve // for a struct
}

type sieveKey struct {
	event domain.EventType
	least domain.Visibility
}

var sieves = func() map[sieveKey]*sieve {
	all := map[sieveKey]*sieve{}
	for _, kind := range domain.Events {
		for _, least := range []domain.Visibility{domain.ToHosts, domain.ToKeys} {
			all[sieveKey{kind.Type, least}] = newSieve(reflect.TypeOf(kind.New()).Elem(), least)
		}
	}
	return all
}()

func newSieve(from reflect.Type, least domain.Visibility) *sieve {
	s := new(sieve)
	var kept []reflect.StructField
	for _, field := range FieldsOf(from) {
		if field.Visibility < least {
			continue
		}
		copied := sievedField{index: field.Index}
		if field.Type.Kind() == reflect.Struct {
			copied.inner = newSieve(field.Type, least)
			field.Type = copied.inner.shown
		}
		s.fields = append(s.fields, copied)
		kept = append(kept, reflect.StructField{Name: field.Name, Type: field.Type, Tag: field.Tag})
	}
	s.shown = reflect.StructOf(kept)
	return s
}

func (s *sieve) copy(to, from reflect.Value) {
	for i, field := range s.fields {
		if value := from.FieldByIndex(field.index); field.inner != nil {
			field.inner.copy(to.Field(i), value)
		} else {
			to.Field(i).Set(value)
		}
	}
}

// An EventField is one member of an event's JSON, or of an object within it.
type EventField struct {
	reflect.StructField
	Member     string
	Visibility domain.Visibility
}

// FieldsOf lists the members of an event's struct, or of a struct within one, in their order.
func FieldsOf(of reflect.Type) (fields []EventField) {
	for field := range of.Fields() {
		visibility := domain.VisibilityOf(of, field.Name)
		if member, _, _ := strings.Cut(field.Tag.Get("json"), ","); member != "" {
			fields = append(fields, EventField{field, member, visibility})
			continue
		}
		for _, embedded := range FieldsOf(field.Type) {
			embedded.Index = append([]int{field.Index[0]}, embedded.Index...)
			embedded.Visibility = min(embedded.Visibility, visibility)
			fields = append(fields, embedded)
		}
	}
	return fields
}
