package docs_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	link       = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	sourcePath = regexp.MustCompile(
		"`((?:api|cmd|commands|docs|domain|internal|migrations|outbox|projections)/[a-z0-9_./-]+)`")
	heading   = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInSlug = regexp.MustCompile(`[^\w -]`)
)

func TestLinksAndSourcePathsLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("*.md")
	require.NoError(t, err)
	for _, page := range slices.Concat(pages, []string{"../README.md", "../CONTRIBUTING.md"}) {
		text := read(t, page)
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target, anchor := page, found[2]
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page), found[1])
			}
			if assert.FileExists(t, target, page) && anchor != "" {
				assert.Contains(t, anchorsOf(read(t, target)), anchor, "%s links to %s", page, target)
			}
		}
		for _, found := range sourcePath.FindAllStringSubmatch(text, -1) {
			_, err := os.Stat(filepath.Join("..", found[1]))
			assert.NoError(t, err, page)
		}
	}
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(text)
}

func anchorsOf(page string) (anchors []string) {
	for _, found := range heading.FindAllStringSubmatch(page, -1) {
		words := notInSlug.ReplaceAllString(strings.ToLower(found[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}
