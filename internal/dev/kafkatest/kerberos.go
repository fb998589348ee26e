package kafkatest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// Realm is the Kerberos realm of every KDC.
const Realm = "KFEED.TEST"

// The one file serves the KDC and its clients, and keeps all of them away from
// DNS and the system's own Kerberos files.
const kerberosFormat = `[libdefaults]
  default_realm = %[1]s
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  rdns = false
  udp_preference_limit = 1
[realms]
  %[1]s = {
    kdc = %[2]s
    kdc_listen = %[2]s
    kdc_tcp_listen = %[2]s
    database_name = %[3]s/principals
    key_stash_file = %[3]s/stash
  }
[logging]
  default = STDERR
`

// A KDC is MIT Kerberos's key distribution centre, from the package krb5-kdc.
type KDC struct {
	// Config is the path of a krb5.conf for its clients.
	Config string

	node node
}

// NewKDC starts a KDC that lasts as long as one test.
func NewKDC(t testing.TB) *KDC {
	addresses, err := FreeAddresses(1)
	must(t, err)
	dir := t.TempDir()
	k := &KDC{Config: filepath.Join(dir, "krb5.conf"), node: node{dir: dir}}
	must(t, os.WriteFile(k.Config, fmt.Appendf(nil, kerberosFormat, Realm, addresses[0], dir), 0o600))
	k.run(t, "/usr/sbin/kdb5_util", "create", "-s", "-P", "master")
	k.node.process, err = k.node.run(k.command("/usr/sbin/krb5kdc", "-n"))
	must(t, err)
	t.Cleanup(k.node.process.kill)

	for deadline := time.After(patience); ; {
		conn, err := net.Dial("tcp", addresses[0])
		if err == nil {
			conn.Close()
			return k
		}
		select {
		case <-k.node.process.exited:
			t.Fatalf("the KDC has exited:\n%s", k.node.logTail())
		case <-deadline:
			t.Fatalf("gave up on the KDC after %v: %v", patience, err)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Keytab adds a principal, and returns the path of its keys. As in most
// realms, it must authenticate before it gets a ticket.
func (k *KDC) Keytab(t testing.TB, principal string) string {
	path := filepath.Join(t.TempDir(), "keytab")
	k.run(t, "/usr/sbin/kadmin.local", "-p", "admin", "addprinc", "-randkey", "+requires_preauth", principal)
	k.run(t, "/usr/sbin/kadmin.local", "-p", "admin", "ktadd", "-k", path, principal)
	return path
}

// TicketCache adds a principal, logs it in, and returns the path of its tickets.
func (k *KDC) TicketCache(t testing.TB, principal string) string {
	path := filepath.Join(t.TempDir(), "tickets")
	k.run(t, "kinit", "-k", "-t", k.Keytab(t, principal), "-c", "FILE:"+path, principal)
	return path
}

func (k *KDC) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = []string{"KRB5_CONFIG=" + k.Config, "KRB5_KDC_PROFILE=" + k.Config, "KRB5CCNAME=MEMORY:"}
	return cmd
}

func (k *KDC) run(t testing.TB, program string, args ...string) {
	if output, err := k.command(program, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", program, err, output)
	}
}
