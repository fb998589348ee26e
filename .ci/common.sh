# What .ci/run and .ci/full share. They source it at the top of the checkout.

# Each row is a command that succeeds if a tool is there, and after the bar the
# Debian packages that bring it. A test that needs another tool adds a row.
readonly debian_tools=(
	'command -v javac | default-jdk-headless'
	'command -v mvn | maven'
	'python3 -c "import ensurepip" | python3 python3-venv'
	'command -v kcat | kcat'
	'command -v openssl | openssl'
	'test -x /usr/sbin/logrotate | logrotate'
	'command -v gcc | gcc libc6-dev' # for the race detector
	'test -x /usr/sbin/krb5kdc | krb5-kdc'
	'test -x /usr/sbin/kadmin.local | krb5-admin-server'
	'command -v promtool | prometheus'
)

# The race detector has least to find in these, so it sees them only in .ci/full.
# The packages start no goroutines or are not in the binary. The simulations have
# no goroutines, and hints and examples add none to what the other tests start.
readonly sequential_packages='^kfeed/internal/(collector|commit|config|dev|expression|input/ocf|jsonscan|partition|plan|problem|record|serde/(avro|protobuf|schema)|stop|suggest|timestamp)(/|$)'
readonly sequential_tests='^(TestSimulation|TestWholeRuns|TestHints|TestManualExamples)$'

step() {
	local began=$SECONDS
	printf '\n== %s\n' "$*"
	"$@"
	printf '== took %ds, %ds in all\n' $((SECONDS - began)) $SECONDS
}

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# The tests start servers of their own, so the packages' services must not run:
# policy-rc.d keeps them from starting now, and update-rc.d from starting at boot.
install_packages() (
	local policy=/usr/sbin/policy-rc.d missing=() row packages package
	for row in "${debian_tools[@]}"; do
		read -ra packages <<<"${row##*|}"
		eval "${row%|*}" &>/dev/null || missing+=("${packages[@]}")
	done
	((${#missing[@]})) || return 0
	if [[ ! -e $policy ]]; then
		trap 'as_root rm -f /usr/sbin/policy-rc.d' EXIT
		printf '#!/bin/sh\nexit 101\n' | as_root tee $policy >/dev/null
		as_root chmod +x $policy
	fi
	as_root apt-get update -qq
	as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
	for package in "${missing[@]}"; do
		if [[ -e /etc/init.d/$package ]]; then as_root /usr/sbin/update-rc.d "$package" disable; fi
	done
)

# By default, each process under the race detector sleeps for a second as it exits.
race_tests() {
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go test -count=1 -race -timeout 30m "$@"
}

race_concurrent_tests() {
	local packages
	mapfile -t packages < <(go list ./... | grep -vE "$sequential_packages")
	race_tests -skip "$sequential_tests" "${packages[@]}"
}

# race_other_tests runs what race_concurrent_tests leaves out.
race_other_tests() {
	local packages
	mapfile -t packages < <(go list ./... | grep -E "$sequential_packages")
	race_tests -skip "$sequential_tests" "${packages[@]}"
	race_tests -run "$sequential_tests" ./...
}

# kafka_tests runs only the tests in files with the build tag kafka, so that the
# others in their packages do not run again. Its arguments are flags of go test.
kafka_tests() {
	local files names folders
	mapfile -t files < <(grep -rlE --include='*_test.go' '^//go:build (.* )?kafka\b' .)
	if ((${#files[@]} == 0)); then
		echo 'no test has the build tag kafka' >&2
		return 1
	fi
	names=$(sed -nE 's/^func (Test\w+)\(.*/\1/p' "${files[@]}" | paste -sd '|')
	mapfile -t folders < <(dirname "${files[@]}" | sort -u)
	# One package at a time, since each starts brokers. Tests mostly wait for those,
	# so three at a time suit two cores.
	go test -count=1 -p 1 -parallel 3 -timeout 30m -run "^($names)\$" "$@" "${folders[@]}"
}
