package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"outcry/api/client"
	"outcry/api/routes/control"
	"outcry/api/wire"
	"outcry/domain"
)

// addActions makes a subcommand of each action that the API declares. Its name comes from the route's id, its help
// from the summary and its flags from the fields of the body, except where wordings has something else.
func (c *cli) addActions(actions []control.Action) {
	for _, action := range actions {
		if flags := newActionFlags(action); action.Subject == "sales" {
			c.Sale.Plugins = append(c.Sale.Plugins, subcommand(saleAction{actionFlags: flags}, flags))
		} else {
			c.Auction.Plugins = append(c.Auction.Plugins, subcommand(auctionAction{actionFlags: flags}, flags))
		}
	}
}

// subcommand returns a kong plugin that holds one command. kong.DynamicCommand adds only to the top level.
func subcommand[Command any](command Command, flags actionFlags) any {
	action := flags.action
	words, subject := wordings[action.ID], strings.TrimSuffix(action.Subject, "s")
	example := strings.ToUpper(subject) + " " + cmp.Or(words.example, flags.required)
	tag := fmt.Sprintf(`cmd:"" route:%q name:%q help:%q example:%q`,
		action.ID, cmp.Or(words.name, strings.TrimSuffix(action.ID, "-"+subject)),
		cmp.Or(words.help, action.Summary+"."), strings.TrimSpace(example))
	field := reflect.StructField{Name: "Command", Type: reflect.TypeFor[Command](), Tag: reflect.StructTag(tag)}
	plugin := reflect.New(reflect.StructOf([]reflect.StructField{field}))
	plugin.Elem().Field(0).Set(reflect.ValueOf(command))
	return plugin.Interface()
}

type auctionAction struct {
	auctionRef  `embed:""`
	actionFlags `embed:""`
}

func (c *auctionAction) Run(ctx context.Context) error {
	request := c.request(c.Auction, &c.read, func() *flagReader { return c.reader(ctx) })
	return call(ctx, c.remoteFlags, request, correctedTable) // a plain auction reads as one without a preview
}

type saleAction struct {
	saleRef     `embed:""`
	actionFlags `embed:""`
}

func (c *saleAction) Run(ctx context.Context) error {
	request := c.request(c.Sale, &c.read, func() *flagReader { return c.reader(ctx) })
	return call(ctx, c.remoteFlags, request, func(r wire.ChangedLots) client.Table {
		return client.Table{{"lots changed", fmt.Sprint(r.LotsChanged)}}
	})
}

// actionFlags fill an action's body.
type actionFlags struct {
	kong.Plugins // one struct, with a flag for each field of the body but its cause
	causeFlags   `embed:""`
	action       control.Action
	required     string // the flags that an example must have
}

// A flag's name is its field's, less the ending that says what kind of value it holds.
var flagName = strings.NewReplacer("_id ", "", "_at ", "", "_ms ", "", " ", "", "_", "-")

func newActionFlags(action control.Action) actionFlags {
	var flags []reflect.StructField
	var required string
	if action.Body.Implements(reflect.TypeFor[wire.Previewable]()) {
		required = "--reason REASON "
	}
	for _, field := range reflect.VisibleFields(action.Body) {
		if _, isCause := reflect.TypeFor[wire.Why]().FieldByName(field.Name); isCause || field.Anonymous {
			continue
		}
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		// kong takes the first of two tags with one key.
		tag := fmt.Sprintf(`%s name:%q help:%q json:%q`, wordings[action.ID].flags[name],
			flagName.Replace(name+" "), cmp.Or(field.Tag.Get("doc"), "The request's "+name+"."), field.Tag.Get("json"))
		if options == "" {
			tag += ` required:""`
			required += fmt.Sprintf("--%s %s ", flagName.Replace(name+" "), strings.ToUpper(name))
		}
		switch field.Type {
		case reflect.TypeFor[domain.Money](), reflect.TypeFor[*domain.Money]():
			field.Type, tag = reflect.TypeFor[string](), tag+` placeholder:"AMOUNT"`
		case reflect.TypeFor[domain.Instant]():
			field.Type, tag = reflect.TypeFor[string](), tag+` placeholder:"TIME"`
		case reflect.TypeFor[string]():
			if name == "preview" {
				field.Type = reflect.TypeFor[previewToken]()
			}
		case reflect.TypeFor[domain.Millis]():
			tag += ` placeholder:"DURATION"`
		}
		flags = append(flags, reflect.StructField{Name: field.Name, Type: field.Type, Tag: reflect.StructTag(tag)})
	}
	plugin := reflect.New(reflect.StructOf(flags)).Interface()
	return actionFlags{Plugins: kong.Plugins{plugin}, action: action, required: required}
}

// request asks the server for the currency only if the body has an amount.
func (f *actionFlags) request(id string, read *flagReader, withCurrency func() *flagReader) client.Request {
	body := reflect.New(f.action.Body).Elem()
	body.FieldByName("Actor").SetString(f.Actor)
	body.FieldByName("Reason").SetString(f.Reason)
	for field, flag := range reflect.ValueOf(f.Plugins[0]).Elem().Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch into := body.FieldByName(field.Name).Addr().Interface().(type) {
		case **domain.Money:
			*into = withCurrency().amount(name, flag.String())
		case *domain.Money:
			*into = client.OrZero(withCurrency().amount(name, flag.String()))
			if *into == 0 && options != "" && !flag.IsZero() { // It would be left out, and so mean the default.
				read.check(name, errors.New("must be above 0"))
			}
		case *domain.Instant:
			*into = read.instant(name, flag.String())
		default:
			value := reflect.ValueOf(into).Elem()
			value.Set(flag.Convert(value.Type()))
		}
	}
	path := append([]string{f.action.Subject, id}, strings.Split(f.action.Verb, "/")...)
	return client.Post(body.Interface(), path...)
}
