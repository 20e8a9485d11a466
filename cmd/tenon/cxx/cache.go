package cxx

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A cache is a folder with the last findings of each compile. "" caches nothing. It only saves
// time, so no failure to read or write it is reported.
type cache string

// unusedFor is how long an entry is kept.
const unusedFor = 30 * 24 * time.Hour

func openCache() cache {
	root := os.Getenv("TENON_CACHE")
	if user, err := os.UserCacheDir(); root == "" && err == nil {
		root = filepath.Join(user, "tenon")
	}
	dir := filepath.Join(root, "frames")
	if root == "" || root == "off" || os.MkdirAll(dir, 0o700) != nil {
		return ""
	}
	old, _ := filepath.Glob(filepath.Join(dir, "*"+entrySuffix))
	for _, path := range old {
		if info, err := os.Stat(path); err == nil && time.Since(info.ModTime()) > unusedFor {
			_ = os.Remove(path)
		}
	}
	return cache(dir)
}

const entrySuffix = ".findings"

type cacheEntry struct {
	Inputs string // a hash
	Findings
}

// lookUp returns what explain found for the unit if its inputs are the same as then, and otherwise calls explain.
// The inputs are the preprocessed source, Tenon itself, and each file that the job names, such as clang or a profile.
func (c cache) lookUp(ctx context.Context, u *unit, preprocessed []byte, explain func() (Findings, error)) (found Findings, cached bool, err error) {
	self, selfErr := os.Executable()
	// An imported module is not in the preprocessed text.
	if c == "" || selfErr != nil || u.obstacle() != nil {
		found, err = explain()
		return found, false, err
	}
	j, hash := u.job.withoutReports().without("-o ", "-split-dwarf-file ", "-split-dwarf-output "), sha256.New()
	hash.Write(preprocessed)
	for _, arg := range j.with(self, u.opt(ctx).Path) {
		if info, err := os.Stat(from(u.dir, arg[strings.IndexByte(arg, '=')+1:])); err == nil && info.Mode().IsRegular() {
			fmt.Fprintln(hash, arg, info.Size(), info.ModTime().UnixNano())
		}
	}
	inputs := fmt.Sprintf("%x", hash.Sum(nil))
	path := filepath.Join(string(c), fmt.Sprintf("%x%s", sha256.Sum256(fmt.Appendf(nil, "%q", j.with(u.dir, resolved(u.dir)))), entrySuffix))
	var entry cacheEntry
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &entry) == nil && entry.Inputs == inputs {
		_ = os.Chtimes(path, time.Time{}, time.Now())
		return entry.Findings, true, nil
	}
	if found, err = explain(); err == nil {
		// A file that is cut short is not JSON, so it is never mistaken for an entry.
		if data, err := json.Marshal(cacheEntry{inputs, found}); err == nil {
			_ = os.WriteFile(path, data, 0o600)
		}
	}
	return found, false, err
}
