// Command baseline is the least that a function which reads DynamoDB through the SDK can do.
// The benchmark compares the real functions with it.
package main

import (
	"context"
	"log"
	"os"

	"github.com/aws/aws-lambda-go/events"
	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"snip/shared/host/lambda/deployment"
	"snip/shared/storage/kv/dynamo/attr"
)

func main() {
	settings, err := config.LoadDefaultConfig(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	client := dynamodb.NewFromConfig(settings)
	key := &types.AttributeValueMemberS{Value: "baseline"}
	lambda.Start(func(ctx context.Context, _ events.APIGatewayProxyRequest) (events.APIGatewayProxyResponse, error) {
		_, err := client.GetItem(ctx, &dynamodb.GetItemInput{
			TableName: new(os.Getenv(deployment.EnvTable)),
			Key:       map[string]types.AttributeValue{attr.Partition: key, attr.Sort: key},
		})
		return events.APIGatewayProxyResponse{StatusCode: 200}, err
	})
}
