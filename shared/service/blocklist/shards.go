package blocklist

import (
	"context"
	"hash/fnv"
	"net/netip"
	"slices"
	"strconv"

	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

// Short lists are kept whole in one root record, so that a redirect checks them without a read of its own.
// Long ones are spread by hash over shards, and the root holds only the shards' versions. So the key that
// every instance polls stays small, and an instance reads just the shards that it needs, once for each change.
// Entries count in either place, which lets them move a commit at a time.
const (
	maxInlineBytes = 16 << 10
	shardCount     = 256 // part of the stored format, as are the hashes below
	// shardsPerGet keeps a read of full shards within DynamoDB's 16 MB.
	shardsPerGet = 40
)

var rootKey = kv.Key{Partition: "blocks"}

type root struct {
	Blocks
	Shards  map[shardID]kv.Version `cbor:"3,keyasint,omitempty"` // of those that have entries
	Sharded int                    `cbor:"4,keyasint,omitzero"`  // how many entries they have
}

// Format makes a build that knows nothing of shards reject the lists, rather than enforce a part of them.
func (r root) Format() byte {
	if len(r.Shards) > 0 {
		return 2
	}
	return 1
}

func (r root) count() int { return r.Len() + r.Sharded }

type shardID uint8

// wideShard holds the ranges that are too wide for their leading bits to choose a shard.
const wideShard shardID = 0

// Each shard is a partition, so that they share no limit on throughput.
func (id shardID) key() kv.Key { return kv.Key{Partition: "blocks#" + strconv.Itoa(int(id))} }

func shardOf(data []byte) shardID {
	hash := fnv.New32a()
	hash.Write(data)
	sum := hash.Sum32()
	return shardID(sum ^ sum>>8) // FNV's lowest bits alone mix poorly
}

// shardOfDomain goes by the whole name, since a list may have thousands below one hosting service.
func shardOfDomain(domain string) shardID { return shardOf([]byte(domain)) }

// shardOfRange goes by the first 16 bits of IPv4 and 32 of IPv6, so that a range and its addresses meet in one shard.
func shardOfRange(addresses netip.Prefix) shardID {
	switch full := addresses.Addr().As16(); {
	case addresses.Addr().Is4() && addresses.Bits() >= 16:
		return shardOf(full[12:14])
	case addresses.Bits() >= 32:
		return shardOf(full[:4])
	}
	return wideShard
}

// byShard keeps the entries' order.
func byShard(b Blocks) map[shardID]Blocks {
	parts := map[shardID]Blocks{}
	for _, domain := range b.Domains {
		id := shardOfDomain(domain)
		parts[id] = Blocks{append(parts[id].Domains, domain), nil}
	}
	for _, addresses := range b.Addresses {
		id := shardOfRange(addresses)
		parts[id] = Blocks{parts[id].Domains, append(parts[id].Addresses, addresses)}
	}
	return parts
}

// shard is one as it was read. An absent one is empty, and has version 0.
type shard struct {
	Blocks
	version kv.Version
}

func parseShard(r kv.Record) (shard, error) {
	blocks, err := record.Value[Blocks](r)
	return shard{blocks, r.Version}, err
}

func readShards(ctx context.Context, get record.Getter, consistency kv.Consistency, ids []shardID) (shards []shard, err error) {
	for chunk := range slices.Chunk(ids, shardsPerGet) {
		read, err := record.GetAll(ctx, get, consistency, chunk, shardID.key, parseShard)
		if err != nil {
			return nil, err
		}
		shards = append(shards, read...)
	}
	return shards, nil
}
