//! Where Earwitness keeps calls: SQLite or PostgreSQL, and recordings on disk or S3.
