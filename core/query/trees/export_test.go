package trees

// Placed counts the nodes that have been put in order among their siblings.
func (t *Tree) Placed() int { return len(t.ordered) }
