package emulator

import (
	"context"
	"crypto/rand"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"snip/shared/host/lambda/deployment"
)

// NewTable makes an empty table for snip's records, and returns its name.
func NewTable(ctx context.Context, config aws.Config) (string, error) {
	table := rand.Text()
	_, err := dynamodb.NewFromConfig(config).CreateTable(ctx, &dynamodb.CreateTableInput{
		TableName: &table, BillingMode: types.BillingModePayPerRequest,
		KeySchema: []types.KeySchemaElement{
			{AttributeName: new(deployment.AttrPartition), KeyType: types.KeyTypeHash},
			{AttributeName: new(deployment.AttrSort), KeyType: types.KeyTypeRange},
		},
		AttributeDefinitions: []types.AttributeDefinition{
			{AttributeName: new(deployment.AttrPartition), AttributeType: types.ScalarAttributeTypeS},
			{AttributeName: new(deployment.AttrSort), AttributeType: types.ScalarAttributeTypeS},
		},
	})
	return table, err
}
