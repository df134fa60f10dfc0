// Package attr names the attributes of the DynamoDB table. The CDK stack imports it, so it imports no SDK.
package attr

// The names are short because they are billed. The table has no index.
const (
	Partition = "pk"  // string; the partition key
	Sort      = "sk"  // string; the sort key
	Value     = "v"   // binary
	Version   = "n"   // number
	TTL       = "ttl" // number; the time-to-live attribute
)
