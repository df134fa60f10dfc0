package rig

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"snip/scripts/rig/emulator"
)

func (r *Rig) createTable(ctx context.Context) error {
	type table struct {
		TableName, BillingMode          string
		KeySchema, AttributeDefinitions any
	}
	return each(r.template, "AWS::DynamoDB::GlobalTable", func(_ string, p table) error {
		r.table = p.TableName
		return r.cloud.callMoto(ctx, "dynamodb", "CreateTable", p, nil)
	})
}

func (r *Rig) s3() *s3.Client { return s3.NewFromConfig(emulator.Config(r.AWSURL, emulator.Operator)) }

func (r *Rig) createBuckets(ctx context.Context) error {
	type bucket struct {
		CorsConfiguration struct {
			CorsRules []struct{ AllowedOrigins, AllowedMethods, AllowedHeaders, ExposedHeaders []string }
		}
		NotificationConfiguration struct {
			EventBridgeConfiguration struct{ EventBridgeEnabled bool }
		}
	}
	return each(r.template, "AWS::S3::Bucket", func(id string, p bucket) error {
		name, err := r.template.attribute(id, "")
		if err != nil {
			return err
		}
		if _, err := r.s3().CreateBucket(ctx, &s3.CreateBucketInput{Bucket: &name}); err != nil {
			return err
		}
		if err := r.awaitWritable(ctx, name); err != nil {
			return err
		}
		r.cloud.buckets[name] = p.NotificationConfiguration.EventBridgeConfiguration.EventBridgeEnabled

		var cors types.CORSConfiguration
		for _, rule := range p.CorsConfiguration.CorsRules {
			cors.CORSRules = append(cors.CORSRules, types.CORSRule{
				AllowedOrigins: rule.AllowedOrigins, AllowedMethods: rule.AllowedMethods,
				AllowedHeaders: rule.AllowedHeaders, ExposeHeaders: rule.ExposedHeaders,
			})
		}
		if len(cors.CORSRules) > 0 {
			_, err = r.s3().PutBucketCors(ctx, &s3.PutBucketCorsInput{Bucket: &name, CORSConfiguration: &cors})
		}
		return err
	})
}

// awaitWritable makes a bucket's first write, for which SeaweedFS sets up volumes, so that no test's writes race with that.
func (r *Rig) awaitWritable(ctx context.Context, bucket string) error {
	key := "first"
	if _, err := r.s3().PutObject(ctx, &s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader(key)}); err != nil {
		return err
	}
	_, err := r.s3().DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &bucket, Key: &key})
	return err
}

// Objects returns the size of every object in every bucket, by bucket and name joined with a slash.
func (r *Rig) Objects(ctx context.Context) (map[string]int64, error) {
	sizes := map[string]int64{}
	for bucket := range r.cloud.buckets {
		for pages := s3.NewListObjectsV2Paginator(r.s3(), &s3.ListObjectsV2Input{Bucket: &bucket}); pages.HasMorePages(); {
			page, err := pages.NextPage(ctx)
			if err != nil {
				return nil, err
			}
			for _, object := range page.Contents {
				sizes[bucket+"/"+*object.Key] = *object.Size
			}
		}
	}
	return sizes, nil
}
