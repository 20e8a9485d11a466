module github.com/tenon/tenon

go 1.26.0
