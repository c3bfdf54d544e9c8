package build

// Doubled makes room for n more elements. append alone grows a large slice by
// only a quarter, and so copies it five times over.
func Doubled[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return WithCapacity(s, 2*len(s)+n+64)
}

// WithCapacity copies s into a slice of exactly the given capacity.
func WithCapacity[T any](s []T, capacity int) []T {
	return append(make([]T, 0, capacity), s...)
}
