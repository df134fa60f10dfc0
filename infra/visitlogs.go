package infra

import (
	"fmt"

	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudfront"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslogs"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/constructs-go/constructs/v10"
	"github.com/aws/jsii-runtime-go"

	"snip/shared/host/lambda/deployment"
)

// newVisitLogs returns the bucket that the distribution's standard logs (v2) are delivered to.
// The older kind cannot leave out the visitor's address.
func newVisitLogs(scope constructs.Construct, distribution awscloudfront.Distribution, props Props) (awss3.Bucket, error) {
	bucket := newPrivateBucket(scope, "Logs", &awss3.BucketProps{
		Encryption: awss3.BucketEncryption_S3_MANAGED,
		// Tally deletes what it has counted. This is for logs whose events have expired.
		LifecycleRules: &[]*awss3.LifecycleRule{{Id: new("expire-uncounted-logs"), Expiration: days(queueDays)}},
	})
	name := new(props.Name + "-" + regionOf(scope))
	bucket.AddToResourcePolicy(awsiam.NewPolicyStatement(&awsiam.PolicyStatementProps{
		Principals: &[]awsiam.IPrincipal{awsiam.NewServicePrincipal(new("delivery.logs.amazonaws.com"), nil)},
		Actions:    jsii.Strings("s3:PutObject"),
		Resources:  &[]*string{bucket.ArnForObjects(new("*"))},
		Conditions: &map[string]any{
			"StringEquals": map[string]any{"aws:SourceAccount": accountOf(scope)},
			"ArnLike":      map[string]any{"aws:SourceArn": fmt.Sprintf("arn:aws:logs:%s:%s:delivery-source:%s", usEast1, accountOf(scope), *name)},
		},
	}))

	_, err := inUSEast1(scope, "Delivery", props, usEast1Resources{
		inputs: values{"DistributionArn": distribution.DistributionArn(), "BucketArn": bucket.BucketArn()},
		after:  bucket,
		actions: []string{
			"logs:*Delivery*", "logs:DescribeDeliveries", "logs:DescribeConfigurationTemplates", "logs:*tagResource", "logs:ListTagsForResource",
			"cloudfront:AllowVendedLogDeliveryForResource",
		},
		statements: []awsiam.PolicyStatement{newStatement([]string{"s3:GetBucketPolicy", "s3:PutBucketPolicy"}, bucket.BucketArn())},
		declare: func(scope constructs.Construct, in values) values {
			source := awslogs.NewCfnDeliverySource(scope, new("Source"), &awslogs.CfnDeliverySourceProps{
				Name: name, LogType: new("ACCESS_LOGS"), ResourceArn: in["DistributionArn"],
			})
			destination := awslogs.NewCfnDeliveryDestination(scope, new("Destination"), &awslogs.CfnDeliveryDestinationProps{
				Name: name, OutputFormat: new(deployment.LogFormat), DestinationResourceArn: in["BucketArn"],
			})
			awslogs.NewCfnDelivery(scope, new("Delivery"), &awslogs.CfnDeliveryProps{
				DeliverySourceName:     source.Ref(),
				DeliveryDestinationArn: destination.AttrArn(),
				RecordFields:           jsii.Strings(deployment.LogFields()...),
			})
			return nil
		},
	})
	return bucket, err
}
