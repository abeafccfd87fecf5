-- A number that describes a model in every campaign, such as its parameter count.
CREATE TABLE model_attributes (
    model VARCHAR NOT NULL,
    attribute VARCHAR NOT NULL,
    value DOUBLE NOT NULL,
    PRIMARY KEY (model, attribute)
);
