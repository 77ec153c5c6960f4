package xla

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gopinn/gopinn/internal/memory"
	"github.com/gopinn/gopinn/internal/plugins"
)

// Pool lets backends share XLA's plugins, so that each starts once and compiles each graph once. The zero value is
// ready, and is safe for concurrent use.
type Pool struct {
	mutex   sync.Mutex
	clients map[string]*client // By backend.
	closed  bool
}

// client is a plugin that has started.
type client struct {
	device      *Device
	description string
	cardBytes   int
	users       atomic.Int64 // The backends that are open on it, and the pool while that has it.
}

// keptPrograms bounds what a pool keeps compiled, for a sweep whose members differ in shape. A run has about 50.
const keptPrograms = 200

// Open starts the backend of that name: cpu, gpu or go.
func (p *Pool) Open(name string) (*Backend, error) {
	b, err := p.open(name)
	if err != nil {
		return nil, fmt.Errorf("backend %s: %w", name, err)
	}
	return b, nil
}

func (p *Pool) open(name string) (b *Backend, err error) {
	defer Recover(&err)
	if name == "go" {
		return newHost(), nil
	}
	c, err := p.join(name)
	if err != nil {
		return nil, err
	}
	b = newHost()
	b.Name, b.Description, b.Graphs, b.Resident = name, c.description, c.device, name == "gpu"
	b.CardBytes, b.release = c.cardBytes, sync.OnceFunc(c.leave)
	return b, nil
}

// join returns the client of that name, with one more user.
func (p *Pool) join(name string) (c *client, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return nil, errors.New("its pool is closed")
	}
	if c = p.clients[name]; c != nil && c.device.Compiled() > keptPrograms {
		delete(p.clients, name)
		c.leave()
	}
	if c = p.clients[name]; c == nil {
		if c, err = start(name); err != nil {
			return nil, err
		}
		if p.clients == nil {
			p.clients = map[string]*client{}
		}
		p.clients[name] = c
	}
	c.users.Add(1)
	return c, nil
}

// Close frees each plugin, once the backends that are open on it have closed. It does not wait for one that is starting.
func (p *Pool) Close() {
	free := func() {
		defer p.mutex.Unlock()
		for _, c := range p.clients {
			c.leave()
		}
		p.clients, p.closed = nil, true
	}
	if p.mutex.TryLock() {
		free()
		return
	}
	go func() {
		p.mutex.Lock()
		free()
	}()
}

func (c *client) leave() {
	if c.users.Add(-1) == 0 {
		c.device.backend.Finalize()
	}
}

// start returns a client with one user.
func start(name string) (*client, error) {
	if name != "cpu" && name != "gpu" {
		return nil, errors.New("no such backend: choose auto, cpu, gpu or go")
	}
	path, err := plugins.Find(name)
	if err != nil {
		return nil, err
	}
	if err := roomForPlugin(); err != nil {
		return nil, err
	}
	plugin, err := loadPlugin(path, name == "gpu")
	if err != nil {
		return nil, fmt.Errorf("cannot load %s: %w", path, err)
	}
	c := &client{device: &Device{backend: plugin}, description: "XLA through the PJRT plugin " + path}
	c.users.Add(1)
	if name == "gpu" {
		var card string
		if card, c.cardBytes, err = firstCard(); err != nil {
			c.leave()
			return nil, err
		}
		c.description = fmt.Sprintf("%s with %.1f GB to use; %s", card, float64(c.cardBytes)/1e9, c.description)
	}
	return c, nil
}

// roomForPlugin refuses a ulimit under which XLA would abort the process, as it does when it cannot start a thread.
func roomForPlugin() error {
	need := (600 + 24*runtime.NumCPU()) << 20 // Its code, its compiler, and three pools of threads.
	if left, bound := memory.Unmapped(); left < need {
		return fmt.Errorf("XLA %w: raise the limit, or use the go backend", memory.Shortage(need, left, bound))
	}
	return nil
}
