package api

import (
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"outcry/domain"
	"outcry/internal/view"
)

// describeEvents adds a schema for the data of each type of event, under that type's name.
func describeEvents(schemas huma.Registry) {
	for _, kind := range domain.Events {
		schema := eventSchema(schemas, reflect.TypeOf(kind.New()).Elem())
		schema.Description = kind.Meaning
		schemas.Map()[string(kind.Type)] = schema
	}
}

// eventSchema requires only the members that every key gets.
func eventSchema(schemas huma.Registry, of reflect.Type) *huma.Schema {
	object := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{}}
	for _, field := range view.FieldsOf(of) {
		var member *huma.Schema
		if field.Type.Kind() == reflect.Struct {
			member = eventSchema(schemas, field.Type)
		} else {
			member = huma.SchemaFromField(schemas, field.StructField, field.Name)
		}
		object.Properties[field.Member] = member
		refineProperty(object, field.StructField)
		switch {
		case field.Visibility == domain.ToAuditors:
			member.Description = "Only for admin and audit keys."
		case !strings.Contains(field.Tag.Get("json"), "omit"):
			object.Required = append(object.Required, field.Member)
		}
	}
	return object
}
