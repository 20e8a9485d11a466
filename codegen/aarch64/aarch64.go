package aarch64

import "github.com/tenon/tenon/codegen/internal/lower"

var Machine *lower.Machine
