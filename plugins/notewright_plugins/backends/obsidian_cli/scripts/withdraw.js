// A request that has begun is waited for. One that has not, never will.
slot.pieces = [], slot.outcome ??= 'withdrawn'
