// Package dynamo keeps records in one region's replica of a DynamoDB table.
package dynamo

import (
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"snip/shared/storage/awsretry"
	"snip/shared/storage/kv"
	"snip/shared/storage/kv/dynamo/attr"
)

// Store is a kv.Store.
type Store struct {
	client  func() *dynamodb.Client
	table   *string
	guard   *awsretry.Guard
	timeout time.Duration
}

// New returns the store in the table of config's region. It makes its client on first use.
// A call is tried again when it has had no response for as long as timeout.
func New(config aws.Config, table string, timeout time.Duration) *Store {
	return &Store{
		client: sync.OnceValue(func() *dynamodb.Client {
			return dynamodb.NewFromConfig(config, func(o *dynamodb.Options) { o.Retryer = aws.NopRetryer{} })
		}),
		table:   &table,
		guard:   awsretry.NewGuard("the database"),
		timeout: timeout,
	}
}

type attributes = map[string]types.AttributeValue

// sortPrefix leads every sort key, because DynamoDB rejects an empty one.
const sortPrefix = "#"

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

func encodeKey(key kv.Key) attributes {
	return attributes{attr.Partition: text(key.Partition), attr.Sort: text(sortPrefix + key.Sort)}
}

func encode(r kv.Record) attributes {
	item := encodeKey(r.Key)
	item[attr.Version] = number(int64(r.Version))
	if len(r.Value) > 0 {
		item[attr.Value] = &types.AttributeValueMemberB{Value: r.Value}
	}
	if !r.ExpiresAt.IsZero() {
		item[attr.TTL] = number(r.ExpiresAt.Unix())
	}
	return item
}

var errForeignItem = errors.New("dynamo: the table holds an item that snip did not write")

func decodeKey(item attributes) (kv.Key, error) {
	partition, _ := item[attr.Partition].(*types.AttributeValueMemberS)
	sort, _ := item[attr.Sort].(*types.AttributeValueMemberS)
	if partition == nil || sort == nil || !strings.HasPrefix(sort.Value, sortPrefix) {
		return kv.Key{}, errForeignItem
	}
	return kv.Key{Partition: partition.Value, Sort: sort.Value[len(sortPrefix):]}, nil
}

func decode(item attributes) (kv.Record, error) {
	key, err := decodeKey(item)
	record := kv.Record{Key: key, Version: kv.Version(decodeNumber(item[attr.Version]))}
	if err != nil || !record.Exists() {
		return kv.Record{}, errForeignItem
	}
	if value, ok := item[attr.Value].(*types.AttributeValueMemberB); ok {
		record.Value = value.Value
	}
	if seconds := decodeNumber(item[attr.TTL]); seconds != 0 {
		record.ExpiresAt = time.Unix(seconds, 0)
	}
	return record, nil
}

func decodeAll(items []attributes) (records []kv.Record, err error) {
	records = make([]kv.Record, len(items))
	for i, item := range items {
		if records[i], err = decode(item); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// decodeNumber returns 0 for anything but an integer.
func decodeNumber(value types.AttributeValue) int64 {
	n, ok := value.(*types.AttributeValueMemberN)
	if !ok {
		return 0
	}
	parsed, _ := strconv.ParseInt(n.Value, 10, 64)
	return parsed
}
