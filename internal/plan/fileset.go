package plan

import (
	"cmp"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"kfeed/internal/config"
	"kfeed/internal/input"
	"kfeed/internal/job"
	"kfeed/internal/record"
	"kfeed/internal/report"
	"kfeed/internal/source"
	"kfeed/internal/source/files"
)

// maxShards bounds the heads that each run of a job reads.
const maxShards = 1000

// selectFiles returns the set that the only argument names, if it names one.
func (f *Flags) selectFiles(d *draft) (set files.Set, ok bool) {
	if !f.command.takes(Produce) || len(d.paths) != 1 || d.paths[0] == record.StdinSource {
		return set, false
	}
	path := d.paths[0]
	if set, ok = files.Select(path); ok || !f.follow.value {
		return set, ok
	}
	if os.IsPathSeparator(cmp.Or(path, " ")[max(len(path)-1, 0)]) { // a folder that is not there yet
		return files.Set{Selection: files.Folder, Root: path}, true
	}
	info, err := os.Stat(path)
	return files.Log(path), path != "" && (err != nil || info.Mode().IsRegular())
}

// fileSetRow is the row of a folder, a pattern or a followed file.
func (f *Flags) fileSetRow(set files.Set) sourceRow {
	set.Follow, set.Input.Format = f.follow.value, f.format.value
	formats, empty := set.Formats()
	return sourceRow{
		kind: fileSet, why: ": with a folder or --follow, the order of the records differs between runs", hint: "leave it out; a job with --resume goes on where it was",
		formats: formats, hasNoFileYet: empty && (set.Follow || f.resume.given()), endless: set.Follow,
		hasFolders: set.Selection != files.Named, jobKind: job.Files, converts: set.Selection == files.Named,
		build: func(d *draft) source.Source {
			out := &d.plan.Outputs
			set.Input, set.ExpectsText, set.Shard = d.input, !d.plan.Config.Explicit(config.ValueFormat), source.Shard(f.shard.value)
			set.InJob, set.LastLine, set.OnChange, set.WholeFiles = f.resume.given(), f.lastLine(), f.onChange.value, f.commitsEveryFile()
			if set.Settle = time.Duration(f.settle.value); set.Follow {
				set.Settle = cmp.Or(set.Settle, files.DefaultSettle)
			}
			set.Outputs = []string{out.Summary, out.DeadLetter, "/dev/stdout", "/dev/stderr"}
			// An output would be passed over, so one that is named by mistake must not be written to.
			for _, path := range []string{out.Summary, out.DeadLetter} {
				if set.Includes(path) && report.HoldsOtherData(path) {
					out.Named = append(out.Named, path)
				}
			}
			return set
		},
	}
}

// needsFileSet is the rule of a flag that acts only on a folder or a followed file.
func needsFileSet(d *draft, self *flag) {
	if len(d.paths) != 1 || d.paths[0] == record.StdinSource {
		needsFolder(d, self)
		return
	}
	d.refuseFlags(d.source.kind != fileSet, "cannot act: the input is one stream", "give a folder or a quoted pattern as the only input, or add --follow", self)
}

// needsFolder is the rule of a flag that has nothing to do in one file, followed or not.
func needsFolder(d *draft, self *flag) {
	d.refuseFlags(d.source.kind != fileSet || d.source.converts, "cannot act: the input is not a folder or a pattern", "give one as the only input, or leave it out", self)
}

func (f *Flags) canFollow(d *draft, self *flag) {
	if !f.follow.value || d.source.kind != fileStream {
		return
	}
	if len(d.paths) > 1 {
		d.refuseFlags(true, "takes one file, folder or pattern", "for several files, give their folder or a quoted pattern", self)
	} else {
		d.refuseFlags(true, "cannot act: a pipe is read until it ends anyway", "leave it out, or name a file or a folder", self)
	}
}

func (f *Flags) commitsEveryFile() bool { return says(f.commitEvery.value, "file") }

// mayRead is reads for a source that may have no file yet.
func (d *draft) mayRead(formats ...input.Format) bool {
	return len(d.source.formats) == 0 || d.reads(formats...)
}

// A shard is the value of --shard.
type shard source.Shard

func (s *shard) Type() string { return "shard" }

func (s *shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return strconv.Itoa(s.Index) + "/" + strconv.Itoa(s.Count)
}

func (s *shard) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if indexErr != nil || countErr != nil || index < 0 || index >= count || count > maxShards {
		return errors.New("write I/N, such as 0/4, with I from 0 to N-1 and N at most 1000")
	}
	*s = shard{index, count}
	return nil
}
