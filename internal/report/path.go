package report

import (
	"io"
	"os"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// checkOutputPath refuses a file that the run also needs for something else.
func checkOutputPath(flag, path string, inputs []string) error {
	if path == record.StdinSource {
		return problem.New(problem.Usage, "%s cannot be -: standard output is for receipts", flag).WithHint("name a file")
	}
	if info, err := os.Stat(path); err == nil && isAmong(info, inputs) {
		return problem.New(problem.Usage, "%s %s would write into an input", flag, path).WithHint("name another file")
	}
	return nil
}

func isAmong(target os.FileInfo, inputs []string) bool {
	if !target.Mode().IsRegular() {
		return false
	}
	for _, name := range inputs {
		input, err := os.Stat(name)
		if name == record.StdinSource {
			input, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(target, input) {
			return true
		}
	}
	return false
}

// CheckReceipts refuses receipts that are appended to an input, which would be
// read back as records.
func CheckReceipts(out io.Writer, inputs []string) error {
	if file, ok := out.(*os.File); ok {
		if info, err := file.Stat(); err == nil && isAmong(info, inputs) {
			return problem.New(problem.Usage, "standard output is one of the inputs").WithHint("redirect the receipts to another file")
		}
	}
	return nil
}

// isStdout reports whether path is the regular file that receipts go to.
func isStdout(path string) bool {
	target, err := os.Stat(path)
	out, outErr := os.Stdout.Stat()
	return err == nil && outErr == nil && target.Mode().IsRegular() && os.SameFile(target, out)
}
