package walk

import (
	"sync"
	"sync/atomic"
)

// queue is a stack of tasks, which keeps it as short as the tree is deep and wide.
type queue struct {
	mu         sync.Mutex
	changed    sync.Cond
	tasks      []task
	unfinished int
	shortage   atomic.Int32 // idle workers minus waiting tasks
}

func newQueue() *queue {
	q := &queue{}
	q.changed.L = &q.mu
	return q
}

func (q *queue) push(t task) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.tasks = append(q.tasks, t)
	q.unfinished++
	q.shortage.Add(-1)
	q.changed.Signal()
}

// pop waits for a task. It returns false once every task is done.
func (q *queue) pop() (task, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.shortage.Add(1)
	for len(q.tasks) == 0 {
		if q.unfinished == 0 {
			return task{}, false
		}
		q.changed.Wait()
	}
	t := q.tasks[len(q.tasks)-1]
	q.tasks = q.tasks[:len(q.tasks)-1]
	return t, true
}

func (q *queue) done() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.unfinished--
	if q.unfinished == 0 {
		q.changed.Broadcast()
	}
}

// starving reports whether a worker has nothing to do.
func (q *queue) starving() bool { return q.shortage.Load() > 0 }
