package experiments

import (
	"reflect"
	"strings"

	"github.com/gopinn/gopinn/optim"
)

// optimizer reads one optimiser, and writes its defaults back.
func (l *loader) optimizer(n *node) optim.Settings {
	var settings optim.Settings
	l.readStruct(n, reflect.ValueOf(&settings).Elem())
	l.checkTable(n, settings.Validate())
	settings = settings.WithDefaults()
	writeStruct(n, reflect.ValueOf(settings))
	return settings
}

func tomlKey(field reflect.StructField) string {
	key, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
	return key
}

// readStruct fills a struct by its toml tags, so that optim alone lists the optimisers' keys. A number may not be
// zero, which to optim means the default.
func (l *loader) readStruct(n *node, v reflect.Value) {
	var keys []string
	for field := range v.Type().Fields() {
		keys = append(keys, tomlKey(field))
	}
	l.only(n, keys...)
	for i, key := range keys {
		switch value, field := n.get(key), v.Field(i); {
		case value == nil:
		case field.Kind() == reflect.String:
			field.SetString(l.text(value))
		case field.CanInt():
			field.SetInt(int64(l.count(value, maxCount)))
		case field.CanFloat():
			field.SetFloat(l.positive(value))
		default:
			field.Set(reflect.New(field.Type().Elem()))
			l.readStruct(value, field.Elem())
		}
	}
}

// writeStruct gives a table those values of a struct that it lacks.
func writeStruct(n *node, v reflect.Value) {
	for field, value := range v.Fields() {
		switch key := tomlKey(field); {
		case value.IsZero():
		case value.Kind() == reflect.Pointer:
			writeStruct(n.ensure(key, isTable{}), value.Elem())
		case value.CanInt():
			n.ensure(key, value.Int())
		default:
			n.ensure(key, value.Interface())
		}
	}
}
