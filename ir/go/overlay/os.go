// The only files that a program can have are the two standard output streams.

package os

import (
	"io"
	"tupelo/rt"
	"unsafe"
)

type File struct {
	descriptor int
	name       string
	isClosed   bool
}

var Stdout, Stderr = &File{descriptor: 1, name: "/dev/stdout"}, &File{descriptor: 2, name: "/dev/stderr"}

// getError returns the error of any operation on a nil or closed file, or else nil.
func (f *File) getError(operation string) error {
	if f == nil {
		return ErrInvalid
	}
	if f.isClosed {
		return &PathError{Op: operation, Path: f.name, Err: ErrClosed}
	}
	return nil
}

func (f *File) WriteString(s string) (int, error) {
	if err := f.getError("write"); err != nil {
		return 0, err
	}
	if count := rt.Write(f.descriptor, s); count < len(s) {
		return count, io.ErrShortWrite
	}
	return len(s), nil
}

func (f *File) Write(b []byte) (int, error) {
	return f.WriteString(unsafe.String(unsafe.SliceData(b), len(b)))
}

// The wrapper hides this method, which io.Copy would call again.
func (f *File) ReadFrom(r io.Reader) (int64, error) { return io.Copy(struct{ io.Writer }{f}, r) }

func (f *File) Close() error {
	err := f.getError("close")
	if err == nil {
		f.isClosed = true
	}
	return err
}

func (f *File) Name() string { return f.name }

func (f *File) Fd() uintptr {
	if f.getError("") != nil {
		return ^uintptr(0)
	}
	return uintptr(f.descriptor)
}

func LookupEnv(key string) (string, bool) { return rt.LookupEnv(key) }

func Getenv(key string) string {
	value, _ := rt.LookupEnv(key)
	return value
}
