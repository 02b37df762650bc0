package result

// NewShelfIn lets a test choose a shelf's file.
var NewShelfIn = newShelf
