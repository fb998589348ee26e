package kafkatest

import (
	"os/exec"
	"runtime"
)

// A process is a child that does not outlive this program.
type process struct {
	cmd    *exec.Cmd
	exited chan struct{}
	err    error // set before exited closes
}

func startProcess(cmd *exec.Cmd) (*process, error) {
	dieWithParent(cmd)
	p := &process{cmd: cmd, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// To Linux the parent is the thread that forked, so it must stay.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			p.err = cmd.Wait()
			close(p.exited)
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

func (p *process) wait() error {
	<-p.exited
	return p.err
}

// kill ends the process without warning, and returns once it is gone.
func (p *process) kill() {
	_ = p.cmd.Process.Kill() // fails only if it has already exited
	<-p.exited
}
