package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"outcry/internal/platform/listener"
	"outcry/internal/platform/work"
)

//go:embed all:templates static
var files embed.FS

// templates holds each page by its file's name. A file whose name starts with _ is shared by all.
type templates map[string]*template.Template

func parseTemplates() (templates, error) {
	shared, err := template.New("").Funcs(formats).ParseFS(files, "templates/_*.html", "templates/console/_*.html")
	if err != nil {
		return nil, err
	}
	pages := templates{}
	return pages, fs.WalkDir(files, "templates", func(path string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() || strings.HasPrefix(file.Name(), "_") {
			return err
		}
		page, err := shared.Clone()
		if err == nil {
			pages[strings.TrimSuffix(strings.TrimPrefix(path, "templates/"), ".html")], err = page.ParseFS(files, path)
		}
		return err
	})
}

// page is what a template is given.
type page[Data any] struct {
	*visit
	Data Data
}

func show[Data any](v *visit, name string, data Data) error {
	return showPart(v, name, "layout", page[Data]{v, data})
}

// showPart answers with one part of a page, as scripts ask for. It writes nothing unless every call to the API
// succeeded and the whole template ran.
func showPart[Data any](v *visit, name, part string, data Data) error {
	if v.failure != nil {
		return v.failure
	}
	var html bytes.Buffer
	if err := v.site.templates[name].ExecuteTemplate(&html, part, data); err != nil {
		return err
	}
	work.Release(v.r.Context())
	listener.Hold(v.r.Context(), html.Len())
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(v.status)
	_, _ = html.WriteTo(v.w) // The visitor has left.
	return nil
}

// answer is show for a script that wants JSON.
func answer[Data any](v *visit, data Data) error {
	if v.failure != nil {
		return v.failure
	}
	v.w.Header().Set("Content-Type", "application/json")
	_ = json.MarshalWrite(v.w, data) // The visitor has left.
	return nil
}

func staticFile(w http.ResponseWriter, r *http.Request) {
	content, err := files.ReadFile(strings.TrimPrefix(r.URL.Path, "/"))
	if err != nil {
		http.NotFound(w, r)
		return
	}
	serveAsset(w, r, mime.TypeByExtension(path.Ext(r.URL.Path)), content)
}

// serveAsset has a browser ask each time and download once, so that no script outlives an upgrade.
func serveAsset(w http.ResponseWriter, r *http.Request, contentType string, content []byte) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(content)))
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}
