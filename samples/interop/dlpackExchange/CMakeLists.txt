shakedown_add_sample(dlpackExchange.cu producer.cu consumer.cu LIBRARIES shakedown::dlpack)
