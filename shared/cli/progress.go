package cli

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
)

// Progress is a bar of bytes on standard error. Where that is no terminal, it shows nothing.
type Progress struct {
	bar  *mpb.Bar
	stop func()

	once    sync.Once
	began   time.Time
	initial int64 // what was done before this run, which says nothing of the speed
}

// Progress starts a bar. A total of 0 is unknown. The caller must Close it.
func (a *App) Progress(label string, total int64) *Progress {
	p := &Progress{}
	if !isTerminal(os.Stderr) {
		return p
	}
	bars := mpb.New(mpb.WithOutput(os.Stderr))
	p.bar = bars.AddBar(0, // with a total, the bar would end by itself, though a part may yet be sent again
		mpb.PrependDecorators(decor.Name(truncate(oneLine(label), 24))),
		mpb.AppendDecorators(decor.Any(p.describe)),
	)
	p.bar.SetTotal(total, false)
	a.setStderr(bars)
	p.stop = sync.OnceFunc(func() {
		a.setStderr(os.Stderr)
		_, _ = os.Stderr.WriteString("\r") // an echoed ^C would shift the last frame
		p.bar.Abort(true)
		bars.Wait()
	})
	return p
}

func (a *App) setStderr(w io.Writer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stderr = w
}

// Set moves the bar. It is safe for concurrent use.
func (p *Progress) Set(done int64) {
	if p.bar != nil {
		p.once.Do(func() { p.began, p.initial = time.Now(), done })
		p.bar.SetCurrent(done)
	}
}

// Write counts bytes as done, so that a Progress can be the writer of an io.TeeReader.
func (p *Progress) Write(data []byte) (int, error) {
	if p.bar != nil {
		p.Set(p.bar.Current() + int64(len(data)))
	}
	return len(data), nil
}

// Close takes the bar off the screen. It may be called again.
func (p *Progress) Close() {
	if p.bar != nil {
		p.stop()
	}
}

func (p *Progress) describe(s decor.Statistics) string {
	text := formatBytes(s.Current)
	if s.Total > 0 {
		text += " of " + formatBytes(s.Total)
	}
	if s.Current == 0 || s.Current <= p.initial {
		return text
	}
	speed := float64(s.Current-p.initial) / time.Since(p.began).Seconds()
	text += ", " + formatBytes(int64(speed)) + "/s"
	if s.Total > s.Current {
		text += ", " + (time.Duration(float64(s.Total-s.Current)/speed+1) * time.Second).String() + " left"
	}
	return text
}

func formatBytes(n int64) string { return humanize.IBytes(uint64(max(n, 0))) }

func truncate(text string, limit int) string {
	if letters := []rune(text); len(letters) > limit {
		return string(letters[:limit-1]) + "…"
	}
	return text
}
