package eventlog

import (
	"slices"
	"sort"
	"sync"

	"outcry/internal/platform/machine"
)

// recent holds this node's latest commits, so that the consumers that keep up neither
// read back nor decode what was written a moment ago.
type recent struct {
	mu            sync.Mutex
	commits       []Commit // by rising number; other nodes' commits leave gaps
	bytes, budget int
	next          chan struct{}
}

func newRecent() *recent { return &recent{budget: machine.Caches().Commits} }

func (r *recent) add(commit Commit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.commits, r.bytes = append(r.commits, commit), r.bytes+commit.Bytes()
	for r.bytes > r.budget && len(r.commits) > 1 { // The latest stays, for a reader to see its own write.
		r.bytes -= r.commits[0].Bytes()
		r.commits[0] = Commit{}
		r.commits = r.commits[1:]
	}
	if r.next != nil {
		close(r.next)
		r.next = nil
	}
}

// latest returns the number and the last record of this node's latest commit, or zeros.
func (r *recent) latest() (int64, Record) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.commits) == 0 {
		return 0, Record{}
	}
	last := r.commits[len(r.commits)-1]
	return last.Number, last.Records[len(last.Records)-1]
}

func (r *recent) after(number int64) []Commit {
	return r.commits[sort.Search(len(r.commits), func(i int) bool { return r.commits[i].Number > number }):]
}

// fill sets those of the commits from after+1 on that it holds.
func (r *recent) fill(commits []Commit, after int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, commit := range r.after(after) {
		if commit.Number > after+int64(len(commits)) {
			return
		}
		commits[commit.Number-after-1] = commit
	}
}

// Recent returns the unbroken run of commits after a number that is in memory, without
// a query, and a channel that closes at this node's next commit. It returns none when
// the next commit is old, is another node's or has not been made.
func (l *Log) Recent(after int64) ([]Commit, <-chan struct{}) {
	r := l.recent
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.next == nil {
		r.next = make(chan struct{})
	}
	later, run := r.after(after), 0
	for run < len(later) && later[run].Number == after+1+int64(run) {
		run++
	}
	return slices.Clone(later[:run]), r.next
}
