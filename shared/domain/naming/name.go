package naming

// Name is what a request calls an item. It may be spelt more loosely than the item's own id.
type Name struct {
	ID string // a generated id, an alias or an imported code
}
