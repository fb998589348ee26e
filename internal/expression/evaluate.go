package expression

import (
	"github.com/expr-lang/expr/vm"

	"kfeed/internal/problem"
	"kfeed/internal/record"
)

// variables are what a running expression sees.
type variables struct {
	Key        any            `expr:"key"`
	Value      any            `expr:"value"`
	JSON       any            `expr:"json"`
	Headers    map[string]any `expr:"headers"`
	Line       int            `expr:"line"`
	Partitions int            `expr:"partitions"`
	// Cells is for comparisons, and is not declared to users.
	Cells bool `expr:"$cells"`
}

// An Evaluator runs a program. It belongs to one goroutine.
type Evaluator struct {
	program   *Program
	machine   vm.VM
	variables variables
	parser    parser

	readsKey, readsValue, readsJSON, readsHeaders bool
}

// NewEvaluator returns an evaluator of p.
func (p *Program) NewEvaluator() *Evaluator {
	return &Evaluator{
		program:   p,
		machine:   vm.VM{MemoryBudget: memoryBudget},
		variables: variables{Headers: map[string]any{}},
		parser:    parser{only: p.uses.onlyMembers()},
		readsKey:  p.uses.reads("key"), readsValue: p.uses.reads("value"),
		readsJSON: p.uses.reads("json"), readsHeaders: p.uses.reads("headers"),
	}
}

// Matches runs a Filter on record i of the chunk.
func (e *Evaluator) Matches(chunk *record.Chunk, i int) (bool, *problem.Error) {
	e.variables.Line = int(chunk.Records[i].Line)
	result, err := e.run(chunk, i)
	if err != nil {
		return false, err
	}
	matches, ok := result.(bool)
	if !ok {
		return false, e.wrongResult(result)
	}
	return matches, nil
}

// Partition runs a Partition expression on record i of the chunk.
func (e *Evaluator) Partition(chunk *record.Chunk, i int, partitions int32) (int32, *problem.Error) {
	e.variables.Partitions = int(partitions)
	result, err := e.run(chunk, i)
	if err != nil {
		return record.AnyPartition, err
	}
	number := exact(result)
	if number == nil || !number.IsInt() {
		return record.AnyPartition, e.wrongResult(result)
	}
	// Int64 saturates, so a huge number stays out of range.
	n, _ := number.Int64()
	if n < 0 || n >= int64(partitions) {
		return record.AnyPartition, problem.New(problem.Input, "--partition-expr gave %v, and topic %q has partitions 0 to %d", result, chunk.Records[i].Topic, partitions-1).
			WithHint("keep it in range, as in abs(...) %% partitions")
	}
	return int32(n), nil
}

func (e *Evaluator) run(chunk *record.Chunk, i int) (any, *problem.Error) {
	plain, v := chunk.PlainAt(i), &e.variables
	v.Cells = chunk.Content == record.Cells
	if e.readsKey {
		v.Key = textOrNil(plain.Key)
	}
	if e.readsValue {
		v.Value = textOrNil(plain.Value)
	}
	if e.readsHeaders {
		clear(v.Headers)
		for _, header := range chunk.Records[i].Headers {
			v.Headers[string(header.Key)] = textOrNil(header.Value)
		}
	}
	flag := e.program.purpose.flag
	if e.readsJSON {
		var err error
		if v.JSON, err = e.parser.parse(plain.Document); err != nil {
			return nil, problem.New(problem.Input, "%s uses json, and the record is not JSON: %w", flag, err).
				WithHint("mend the record, or use value, which is its text")
		}
	}
	result, err := e.machine.Run(e.program.code, v)
	if err != nil {
		return nil, problem.New(problem.Input, "%s failed: %s", flag, describe(err)).WithCause(flag+" failed").WithHint("%s", e.hint())
	}
	return result, nil
}

func (e *Evaluator) wrongResult(result any) *problem.Error {
	purpose := e.program.purpose
	return problem.New(problem.Input, "%s gave %s, not %s", purpose.flag, show(result), purpose.result).WithHint("%s", e.hint())
}

func (e *Evaluator) hint() string {
	const forNil = "?. and ?? allow for what is null or missing, as in (json?.total ?? 0) > 100"
	if e.variables.Cells {
		return "cells are text unless --types says otherwise, as in --types total=int; " + forNil
	}
	return "int(), float() and string() convert; " + forNil
}

func textOrNil(b []byte) any {
	if b == nil {
		return nil
	}
	return string(b)
}
