package web

import (
	"cmp"
	"fmt"
	"math"
	"mime"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/lucasb-eyer/go-colorful"
)

// Look is the host's own. Each part that is left empty stays Outcry's.
type Look struct {
	Name   string
	Logo   string // a file's path
	Accent string // #rrggbb or #rgb
}

const maxLogoBytes = 1 << 20

var hexColour = regexp.MustCompile(`^#([[:xdigit:]]{3}){1,2}$`)

// SiteName is what the masthead and each page's title call the site.
func (v *visit) SiteName() string { return cmp.Or(v.site.Look.Name, "Outcry") }

func (s *Site) lookRoutes() error {
	logo, kind, err := s.Look.readLogo()
	if err != nil {
		return err
	}
	style, err := s.Look.styleSheet()
	if err != nil {
		return err
	}
	s.mux.HandleFunc("GET /static/logo", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "sandbox") // An SVG can hold a script.
		serveAsset(w, r, kind, logo)
	})
	s.mux.HandleFunc("GET /static/look.css", func(w http.ResponseWriter, r *http.Request) {
		serveAsset(w, r, "text/css; charset=utf-8", []byte(style))
	})
	return nil
}

func (l Look) readLogo() (logo []byte, kind string, err error) {
	if l.Logo == "" {
		logo, err = files.ReadFile("static/mark.svg")
		return logo, "image/svg+xml", err
	}
	if kind = mime.TypeByExtension(filepath.Ext(l.Logo)); !strings.HasPrefix(kind, "image/") {
		return nil, "", fmt.Errorf("the logo %s must be an image, such as a .svg, .png or .jpg file", l.Logo)
	}
	if logo, err = os.ReadFile(l.Logo); err != nil {
		return nil, "", fmt.Errorf("read the logo: %w", err)
	}
	if len(logo) > maxLogoBytes {
		return nil, "", fmt.Errorf("the logo %s is larger than 1 MB", l.Logo)
	}
	return logo, kind, nil
}

func (l Look) styleSheet() (string, error) {
	if l.Accent == "" {
		return "", nil
	}
	accent, err := colorful.Hex(l.Accent)
	if err != nil || !hexColour.MatchString(l.Accent) {
		return "", fmt.Errorf("the accent colour %q must be written as #rrggbb, such as #0a6847", l.Accent)
	}
	// The grounds are --sunken in base.css, on which a link has least contrast.
	light, _ := colorful.Hex("#f0ede6")
	dark, _ := colorful.Hex("#282831")
	light, dark = legible(accent, light, colorful.Color{}), legible(accent, dark, colorful.Color{R: 1, G: 1, B: 1})
	return fmt.Sprintf(":root { --accent: light-dark(%s, %s); }\n", light.Hex(), dark.Hex()), nil
}

// legible moves a colour towards black or white only as far as text on a ground needs, by WCAG's measure.
func legible(colour, ground, towards colorful.Color) colorful.Color {
	const wanted, step = 4.6, 0.02 // 4.5, and a margin for rounding
	luminance := func(c colorful.Color) float64 {
		_, y, _ := c.Xyz()
		return y + 0.05
	}
	for math.Abs(math.Log(luminance(colour)/luminance(ground))) < math.Log(wanted) {
		colour = colour.BlendRgb(towards, step)
	}
	return colour
}
