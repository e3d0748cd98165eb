package web

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"outcry/api"
	"outcry/api/client"
)

// A member is one value that a route takes, named by its path in the body, as rules.proxy or lots.0.title.
type member struct {
	path     string
	schema   *huma.Schema
	required bool
}

// firstOfList leads into a body that is a list, of which a form makes one item.
var firstOfList = regexp.MustCompile(`^\w+\.0\.`)

func (m member) name() string { return firstOfList.ReplaceAllString(m.path, "") }

func hasWords(name string) bool {
	return slices.ContainsFunc(fieldSections, func(s section) bool {
		return slices.ContainsFunc(s.Fields, func(f field) bool { return f.Name == name })
	})
}

// operation returns a route as the OpenAPI document has it.
func (s *Site) operation(route api.Route) *huma.Operation {
	operations := operationsOf(s.api.OpenAPI().Paths[route.Path])
	return operations[slices.IndexFunc(operations, func(op *huma.Operation) bool { return op.OperationID == route.ID })]
}

func operationsOf(item *huma.PathItem) []*huma.Operation {
	all := []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete}
	return slices.DeleteFunc(all, func(op *huma.Operation) bool { return op == nil })
}

// resolved follows a schema's reference, and takes the first of its alternatives.
func (s *Site) resolved(schema *huma.Schema) *huma.Schema {
	switch {
	case len(schema.AnyOf) > 0:
		return s.resolved(schema.AnyOf[0])
	case schema.Ref != "":
		return s.api.OpenAPI().Components.Schemas.SchemaFromRef(schema.Ref)
	}
	return schema
}

func bodyOf(op *huma.Operation) *huma.Schema {
	if op.RequestBody == nil || op.RequestBody.Content["application/json"] == nil {
		return &huma.Schema{}
	}
	return op.RequestBody.Content["application/json"].Schema
}

// members lists what an object holds, and goes into each object or list that is not a field itself.
func (s *Site) members(object *huma.Schema, prefix string) (found []member) {
	object = s.resolved(object)
	for name, schema := range object.Properties {
		m := member{prefix + name, s.resolved(schema), prefix == "" && slices.Contains(object.Required, name)}
		switch {
		case hasWords(m.name()):
			found = append(found, m)
		case len(m.schema.Properties) > 0:
			found = append(found, s.members(m.schema, m.path+".")...)
		case m.schema.Items != nil && len(s.resolved(m.schema.Items).Properties) > 0:
			found = append(found, s.members(m.schema.Items, m.path+".0.")...)
		default:
			found = append(found, m)
		}
	}
	return found
}

// An input is a field as one form has it.
type input struct {
	field
	Path     string
	Required bool
	Start    string // what it holds at first
	Now      value  // the subject's, if the control edits it
	Sent     value  // in a review
}

// Subject is the label without its aside.
func (in input) Subject() string { return strings.Split(in.Label, ",")[0] }

// Tall reports whether the field takes several lines.
func (in input) Tall() bool {
	return slices.Contains([]kind{kindProse, kindLines, kindPairs, kindJSON, kindTiers, kindSteps}, in.Kind)
}

type inputGroup struct {
	section
	Inputs []input
}

// Groups are the fields that the form asks for.
func (u *use) Groups() (groups []inputGroup) {
	asked := map[string]member{}
	for _, m := range u.members {
		if !u.omits(m.name()) {
			asked[m.name()] = m
		}
	}
	present := u.present()
	for _, s := range fieldSections {
		group := inputGroup{section: s}
		for _, f := range s.Fields {
			if m, has := asked[f.Name]; has {
				group.Inputs = append(group.Inputs, u.input(f, m, present))
			}
		}
		if len(group.Inputs) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

func (u *use) omits(name string) bool {
	object, _, _ := strings.Cut(name, ".")
	return name == "bidder_id" && u.query.Has(name) || u.Omit != nil && slices.Contains(u.Omit(u.subject), object)
}

// notCopied are the fields that a copy does not take from its original.
var notCopied = []string{"starts_at", "ends_at", "lot_number", "link_group", "running_order"}

func (u *use) input(f field, m member, present jsontext.Value) input {
	f.Label = cmp.Or(u.Labels[f.Name], f.Label)
	if f.Kind == kindInstant && m.schema.Format != "date-time" {
		f.Kind = kindLocal
	}
	now := value{f, lookUp(present, m.path), u.Currency(), client.OrZero(u.Sale).TimeZone}
	sent := value{f, lookUp(u.body, m.path), cmp.Or(u.Sent("currency"), now.currency), now.zone}
	if u.Copies && slices.Contains(notCopied, f.Name) {
		now.json = nil
	}
	if f.Kind == kindYesNo && sent.absent() && !now.absent() && !u.Patches() {
		sent.json = jsontext.Value("false")
	}
	required := m.required || f.Name == "bidder_id" // A key acts for any bidder, so it must always say which.
	return input{f, m.path, required, cmp.Or(now.Text(), u.Param(f.Name)), now, sent}
}

// Takes reports whether the route's body has a member.
func (u *use) Takes(name string) bool {
	return slices.ContainsFunc(u.members, func(m member) bool { return m.path == name })
}

// Asks reports whether the form has a field.
func (u *use) Asks(name string) bool {
	return !u.omits(name) && slices.ContainsFunc(u.members, func(m member) bool { return m.name() == name })
}

// Changes are the inputs that the request fills in, or that it changes if the control edits.
func (u *use) Changes() (changes []input) {
	for _, group := range u.Groups() {
		for _, in := range group.Inputs {
			kept := in.Sent.json == nil && u.Patches()
			if !kept && in.Sent.Words() != in.Now.Words() {
				changes = append(changes, in)
			}
		}
	}
	return changes
}
