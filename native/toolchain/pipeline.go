package toolchain

import (
	"context"
	"fmt"
	"strings"
)

// PassesBeforeSplit asks t, which is an opt, for the passes that a level such as "O2" or "Os" runs
// before it splits coroutines. The result is a value for its -passes, and ends by removing unused functions.
func (t Tool) PassesBeforeSplit(ctx context.Context, level string) (string, error) {
	pipeline, err := t.Run(ctx, nil, "-passes=default<"+level+">", "-print-pipeline-passes", "-disable-output")
	if err != nil {
		return "", err
	}
	passes, _, found := strings.Cut(string(pipeline), ",coro-split")
	if !found {
		return "", fmt.Errorf("%s has no coro-split in its pipeline for %s", t.Path, level)
	}
	return passes + strings.Repeat(")", strings.Count(passes, "(")-strings.Count(passes, ")")) + ",globaldce", nil
}
