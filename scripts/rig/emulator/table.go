package emulator

import (
	"context"
	"crypto/rand"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"snip/shared/storage/kv/dynamo/attr"
)

// NewTable makes an empty table for snip's records, and returns its name.
func NewTable(ctx context.Context, config aws.Config) (string, error) {
	table := rand.Text()
	_, err := dynamodb.NewFromConfig(config).CreateTable(ctx, &dynamodb.CreateTableInput{
		TableName: &table, BillingMode: types.BillingModePayPerRequest,
		KeySchema: []types.KeySchemaElement{
			{AttributeName: new(attr.Partition), KeyType: types.KeyTypeHash},
			{AttributeName: new(attr.Sort), KeyType: types.KeyTypeRange},
		},
		AttributeDefinitions: []types.AttributeDefinition{
			{AttributeName: new(attr.Partition), AttributeType: types.ScalarAttributeTypeS},
			{AttributeName: new(attr.Sort), AttributeType: types.ScalarAttributeTypeS},
		},
	})
	return table, err
}
