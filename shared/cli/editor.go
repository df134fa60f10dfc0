package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"snip/shared/client"
	"snip/shared/domain/item"
)

// editInEditor lets the user change a paste in a draft file, which stays if what they wrote cannot be saved.
func (a *App) editInEditor(ctx context.Context, h handle) error {
	name, before, err := h.read(ctx, maxInlineBytes+1)
	if err != nil {
		return err
	} else if len(before) > maxInlineBytes {
		return errTooLargeToEdit
	}
	dir, err := os.MkdirTemp("", "snip-edit-*")
	if err != nil {
		return err
	}
	draft := filepath.Join(dir, safeName(name))
	if err := os.WriteFile(draft, before, 0o600); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}

	err = runEditor(draft)
	after, unreadable := readEdit(context.WithoutCancel(ctx), draft)
	if err = cmp.Or(err, unreadable); bytes.Equal(before, after) {
		// A swap file, or a copy under another name, may hold what was typed.
		if files, _ := os.ReadDir(dir); len(files) > 1 {
			a.Notef("nothing changed in the draft; the other files that the editor made are in %s", dir)
			return err
		}
		if err == nil {
			a.Notef(`nothing changed; an editor with a window of its own must be told to wait, as in EDITOR="code --wait"`)
		}
		return errors.Join(err, os.RemoveAll(dir))
	}
	if err == nil {
		err = a.saveContent(ctx, h, after, item.Options{BaseRevision: item.Set(h.Revision)})
	}
	if err == nil {
		return os.RemoveAll(dir)
	}
	return fmt.Errorf("%w\nYour text is in %s\n%s", err, draft, saveHint(err, h.Revision))
}

func saveHint(failure error, base int) string {
	switch apiErr, ok := errors.AsType[*client.Error](failure); {
	case ok && apiErr.Revision > 0:
		return fmt.Sprintf(`Work into it what "snip get" now shows, then give it to "snip edit --base-revision %d"`, apiErr.Revision)
	case ok && apiErr.Status == http.StatusNotFound:
		return `The paste has ended; to share your text, give it to "snip create"`
	}
	return fmt.Sprintf(`To save it, give it to "snip edit --base-revision %d"`, base)
}

// runEditor runs the user's editor as git does: their setting is a shell command, and the path is not part of it.
func runEditor(path string) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	cmd := exec.Command("sh", "-c", cmp.Or(editor, "vi")+` "$@"`, "sh", path)
	if runtime.GOOS == "windows" {
		cmd = exec.Command(cmp.Or(editor, "notepad"), path)
	}
	// Standard output may be captured for the URL.
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor failed: %w", err)
	}
	return nil
}
