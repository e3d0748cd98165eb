//go:build slow

package web_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"outcry/internal/testing/outcrytest"
)

// chromium is one browser for all tests. Each tab has cookies of its own.
var chromium context.Context

func TestMain(m *testing.M) {
	path, err := exec.LookPath("chromium")
	if err != nil {
		fmt.Println("the browser tests need chromium on PATH:", err)
		os.Exit(1)
	}
	// chromedp switches the sandbox off for root alone.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	var stop context.CancelFunc
	chromium, stop = chromedp.NewContext(allocator)
	code := 1
	if err := chromedp.Do(chromium); err != nil {
		fmt.Println("start chromium:", err)
	} else {
		code = m.Run()
	}
	stop()
	release()
	os.Exit(code)
}

// A tab is one person's browser. A script error or a breach of the content policy fails the test.
type tab struct {
	t    *testing.T
	ctx  context.Context
	base string
}

func newTab(t *testing.T, s *outcrytest.Server) *tab {
	return openTab(chromium, t, s.URL, chromedp.WithNewBrowserContext())
}

// another opens a second tab with the same cookies.
func (b *tab) another() *tab { return openTab(b.ctx, b.t, b.base) }

func openTab(parent context.Context, t *testing.T, base string, options ...chromedp.ContextOption) *tab {
	ctx, cancel := chromedp.NewContext(parent, options...)
	b := &tab{t, ctx, base}
	b.do(chromedp.EmulateViewport(1280, 920))
	_, err := chromedp.Call(ctx, emulation.SetFocusEmulationEnabled,
		emulation.SetFocusEmulationEnabledParams{Enabled: true})
	require.NoError(t, err)
	b.reads("en_US", "UTC")
	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Exception != nil || strings.Contains(message.Text, "Content Security Policy") {
				t.Errorf("the browser complains: %v", message)
			}
		}
	})
	t.Cleanup(func() { cancel(); listening.Wait() })
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	require.NoError(b.t, chromedp.Do(b.ctx, steps...))
}

func (b *tab) reads(locale, zone string) {
	for _, locale := range []string{"", locale} {
		_, err := chromedp.Call(b.ctx, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: locale})
		require.NoError(b.t, err)
	}
	_, err := chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: zone})
	require.NoError(b.t, err)
}

// before runs a script ahead of each page's own.
func (b *tab) before(script string) {
	_, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument,
		page.AddScriptToEvaluateOnNewDocumentParams{Source: script})
	require.NoError(b.t, err)
}

func (b *tab) open(path string) {
	b.t.Helper()
	b.do(chromedp.Navigate(b.base + path))
	b.until(`true`)
}

func script(format string, args ...string) string {
	quoted := make([]any, len(args))
	for i, arg := range args {
		text, _ := json.Marshal(arg)
		quoted[i] = string(text)
	}
	return fmt.Sprintf(format, quoted...)
}

func (b *tab) eval(expression string) string {
	b.t.Helper()
	awaited := `(async () => String(await (` + expression + `)))()`
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](awaited, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err)
	return value
}

// until waits, across navigations, for an expression to hold on a page whose scripts have started.
func (b *tab) until(expression string) {
	b.t.Helper()
	held := false
	defer func() {
		if !held {
			b.t.Log("the page was", b.eval(`location.href + "\n" + document.body.innerText`))
		}
	}()
	check := chromedp.Evaluate[bool](`"ready" in document.body.dataset && Boolean(` + expression + `)`)
	outcrytest.Eventually(b.t, expression, func() bool {
		held, _ = chromedp.Run(b.ctx, check) // It fails during a navigation, and is then asked again.
		return held
	})
}

func (b *tab) sees(selector, text string) {
	b.t.Helper()
	b.until(script(`document.querySelector(%s)?.innerText.replace(/\s+/g, " ").includes(%s)`, selector, text))
}

func (b *tab) focus(selector string) {
	b.t.Helper()
	b.until(script(`(e => e && !e.closest("[aria-busy]") && (e.focus(), document.activeElement === e))
		(document.querySelector(%s))`, selector))
}

// press works a control by keyboard.
func (b *tab) press(selector string) {
	b.t.Helper()
	b.focus(selector)
	b.do(chromedp.KeyEvent(kb.Enter))
}

// A point is a place on the screen, which stays where it is if the page moves.
type point struct{ X, Y float64 }

func centreOf(selector string) string {
	return script(`(r => JSON.stringify({X: r.x + r.width / 2, Y: r.y + r.height / 2}))
		(document.querySelector(%s).getBoundingClientRect())`, selector)
}

func (b *tab) aim(selector string) (at point) {
	b.t.Helper()
	b.until(script(`document.querySelector(%s)`, selector))
	require.NoError(b.t, json.Unmarshal([]byte(b.eval(centreOf(selector))), &at))
	return at
}

// clickAt holds the mouse button down while other things happen.
func (b *tab) clickAt(at point, meanwhile ...func()) {
	b.t.Helper()
	once := []chromedp.MouseOption{chromedp.ButtonLeft, chromedp.ClickCount(1)}
	b.do(chromedp.MouseEvent("mouseMoved", at.X, at.Y), chromedp.MouseEvent("mousePressed", at.X, at.Y, once...))
	for _, happen := range meanwhile {
		happen()
	}
	b.do(chromedp.MouseEvent("mouseReleased", at.X, at.Y, once...))
}

func (b *tab) enter(selector, text string) {
	b.t.Helper()
	b.focus(selector)
	b.do(chromedp.KeyEvent(text))
}

// set is for fields, such as dates, whose keys differ by locale.
func (b *tab) set(selector, value string) {
	b.t.Helper()
	b.focus(selector)
	b.eval(script(`document.activeElement.value = %s`, value))
}

func (b *tab) confirm(question string) {
	b.t.Helper()
	b.sees("#confirm[open]", question)
	b.press("#confirm [value=yes]")
}

func (b *tab) signIn(key string) {
	b.t.Helper()
	b.open("/console")
	b.enter("[name=key]", key+kb.Enter)
	b.sees("h1", "Board")
}

// audit runs axe on a desktop in light and a phone in dark. With OUTCRY_SCREENSHOTS set to a directory, it saves both
// there.
func (b *tab) audit(name string) {
	b.t.Helper()
	axe, err := os.ReadFile("node_modules/axe-core/axe.min.js")
	require.NoError(b.t, err, "make test-slow installs it")
	if b.eval(`typeof axe`) == "undefined" {
		_, err = chromedp.Run(b.ctx, chromedp.Evaluate[bool](string(axe)+";true"))
		require.NoError(b.t, err)
	}
	for _, look := range []struct {
		scheme string
		width  int64
	}{{"dark", 390}, {"light", 1280}} {
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{
			{Name: "prefers-color-scheme", Value: look.scheme}, {Name: "prefers-reduced-motion", Value: "reduce"},
		}}
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media)
		require.NoError(b.t, err)
		b.do(chromedp.EmulateViewport(look.width, 920))
		if dir := os.Getenv("OUTCRY_SCREENSHOTS"); dir != "" {
			picture, err := chromedp.Run(b.ctx, chromedp.CaptureScreenshot())
			require.NoError(b.t, err)
			require.NoError(b.t, os.WriteFile(filepath.Join(dir, name+"-"+look.scheme+".png"), picture, 0o600))
		}
		faults := b.eval(`axe.run({preload: false, resultTypes: ["violations"]})
			.then(r => r.violations.map(v => v.id + ": " + v.nodes[0].html + v.nodes[0].failureSummary).join("\n"))`)
		if b.eval(`document.documentElement.scrollWidth > innerWidth`) == "true" {
			faults += "the page scrolls sideways"
		}
		if faults != "" {
			b.t.Errorf("%s, %s, %d wide: %s", name, look.scheme, look.width, faults)
		}
	}
}
